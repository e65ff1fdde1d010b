// Who is who: WhatsApp names a person by phone number or by an opaque id, the LID.
import { find, need } from './bridge.js';

/** @typedef {import('./bridge.js').Foreign} Foreign */

/**
 * The text of an id without its device.
 * @param {Foreign} id
 */
export const addressOf = (id) => String(id).replace(/(\.\d+)?:\d+@/, '@');

/** @param {string} address */
export const isGroup = (address) => address.endsWith('@g.us');

/**
 * A function from an id to the digits of its phone number, if the page knows them.
 * The digits of a LID are never a phone number, however much they look like one.
 * @returns {(id: Foreign) => string | undefined}
 */
export function phoneBook() {
  const createWid = need('createWid');
  const phoneOfLid = find('phoneOfLid');
  const contacts = find('contacts');
  return (id) => {
    let address = addressOf(id);
    if (address.endsWith('@lid')) {
      address = addressOf(phoneOfLid?.(createWid(address)) ?? contacts?.get(address)?.phoneNumber);
    }
    return address.match(/^(\d+)@(c\.us|s\.whatsapp\.net)$/)?.[1];
  };
}

/** @returns {Foreign[]} */
export const ownIds = () => [need('ownPhone')(), need('ownLid')()].filter(Boolean);

export const ownNumber = () => ownIds().map(phoneBook()).find(Boolean);

/** @param {Foreign} id */
export const isOwn = (id) => ownIds().some((own) => addressOf(own) === addressOf(id));

/**
 * What a person calls themselves. Stored messages do not keep it.
 * @param {Foreign} id
 * @returns {string | undefined}
 */
export function nameOf(id) {
  const contact = find('contacts')?.get(addressOf(id));
  return contact?.pushname || contact?.name;
}

/**
 * The numbers found so far, by a chat's address, so that a message costs the same among thousands
 * of chats. People change numbers, so each full reading empties it.
 * @type {Map<string, string | undefined>}
 */
export const knownNumbers = new Map();

/**
 * Every chat with what an allow-list would call it: a group's id, or a phone number where known.
 * @returns {{ chat: Foreign, address: string, listedAs: string | undefined }[]}
 */
export function listChats() {
  const phoneOf = phoneBook();
  const ownLid = String(need('ownLid')());
  return need('chats')
    .getModelsArray()
    .map((/** @type {Foreign} */ chat) => {
      const address = String(chat.id);
      if (isGroup(address)) return { chat, address, listedAs: address };
      const listedAs =
        knownNumbers.get(address) ?? (address === ownLid ? ownNumber() : phoneOf(address));
      knownNumbers.set(address, listedAs);
      return { chat, address, listedAs };
    });
}

/**
 * The chats that go by any of these names, the most recently active first. One person can have
 * two: an older one by number and a newer one by LID.
 * @param {string[]} forms
 * @returns {Foreign[]}
 */
export const chatsListedAs = (forms) =>
  listChats()
    .filter(({ listedAs }) => listedAs && forms.includes(listedAs))
    .map(({ chat }) => chat)
    .sort((a, b) => (b.t ?? 0) - (a.t ?? 0));
