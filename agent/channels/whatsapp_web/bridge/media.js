// Files: fetching those that were received, and preparing those to send.
import { expose, find, need } from './bridge.js';
import { storedMessages } from './read.js';
import { requireReady } from './session.js';

/** @typedef {import('./bridge.js').Foreign} Foreign */
/** @typedef {{ base64: string, name: string, type: string }} FileToSend */

const PICTURE_TYPES = ['image/jpeg', 'image/png'];

/**
 * @param {Foreign} message
 * @param {AbortSignal} signal
 * @returns {Promise<ArrayBuffer | null | undefined>}
 */
async function fetchMedia(message, signal) {
  const { directPath, encFilehash, filehash, mediaKey, mediaKeyTimestamp } = message;
  const { type, mimetype } = message;
  if (!find('download') && find('mediaStore')) {
    const options = { downloadEvenIfExpensive: true, rmrReason: 1, isUserInitiated: true };
    await message.downloadMedia(options);
    return need('mediaStore').get(filehash);
  }
  const downloadQpl = { addAnnotations: () => downloadQpl, addPoint: () => downloadQpl };
  const source = { directPath, encFilehash, filehash, mediaKey, mediaKeyTimestamp };
  return need('download')({ ...source, type, mimetype, signal, downloadQpl });
}

/**
 * @param {ArrayBuffer} bytes
 * @returns {Promise<string>}
 */
const toBase64 = (bytes) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([bytes]));
  });

/** @param {{ ref: string, maxBytes: number, waitMs: number }} request */
async function download({ ref, maxBytes, waitMs }) {
  requireReady();
  const [message] = await storedMessages([ref]);
  if (!message?.directPath) throw new Error('WhatsApp no longer has it');
  if (message.size > maxBytes) return { isTooBig: true };
  const bytes = await fetchMedia(message, AbortSignal.timeout(waitMs));
  if (!bytes) throw new Error('WhatsApp no longer has it');
  // The size in the message is only the sender's word.
  return bytes.byteLength > maxBytes ? { isTooBig: true } : { base64: await toBase64(bytes) };
}

/**
 * A picture goes as one if the page can decode it, and everything else as a document.
 * The hash is of what will be uploaded: the page recodes pictures.
 * @param {FileToSend} file
 * @returns {Promise<{ prepared: Foreign, filehash: string }>}
 */
export async function prepareUpload({ base64, name, type }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  /** @param {boolean} asDocument */
  const prepare = async (asDocument) => {
    const wrapped = await need('wrapFile')(new File([bytes], name, { type }), type);
    const prepared = need('prepareFile')(wrapped, { asDocument, filename: name });
    return { prepared, filehash: (await prepared.waitForPrep()).filehash };
  };
  return PICTURE_TYPES.includes(type) ? prepare(false).catch(() => prepare(true)) : prepare(true);
}

expose({ download });
