// A stand-in for the Telegram Bot API on loopback. api-server.js lists its records and faults;
// `sent` has the text as it shows, `html`, and the `topic` that it stands in.
//
//   const telegram = await startTelegram();
//   telegram.receive({ from: '7000000001', text: 'hello' });
//   ...set TELEGRAM_API_URL to telegram.url and TELEGRAM_BOT_TOKEN to telegram.token...
//   const [reply] = await telegram.waitForSent(1);
//
// Options
//   now            the server's clock in ms
//   repeatDelayMs  the wait for asking twice in a row with one offset: 3000 on the real server,
//                  and 0 here unless set, since tests run polls back to back
//
// The world
//   me ({ id, username }), commands (the menu), waiting (updates not confirmed)
//   group({ name, id })   gives the group's id; migrate(group, { quietly }) gives its new one
//   receive({ from, text, ... })   gives the message's id. Other fields: group (a name or id),
//     name, t, topic (from openTopic), album (any id), quote (a message id),
//     mentions (['me']), forwarded, fields (raw),
//     file: { data, mimetype, name, size }, for which `text` is the caption
//   openTopic(chat)   gives the topic's id, in a group or a private chat; deleteTopic(id)
//   edit(id, text), react(id, emoji, from), press(message, label, from), update(raw)
//   upload(file)   the fields that a message or a block of rich text has for it
//   restartIds(id)   as after a quiet week
//
// Faults
//   flood(method, seconds)   the next such call gets a 429
//   setWebhook(url), revokeToken() (gives a function that ends it), rivalPoll()
import { ApiServer, Refusal } from './api-server.js';

const ME = { id: 8100000001, is_bot: true, first_name: 'Beto', username: 'beto_bot' };
const TOKEN = `${ME.id}:${'stand-in_token'.repeat(3)}`;
const MB = 1 << 20;
const TAGS = ['b', 'strong', 'i', 'em', 'u', 'ins', 's', 'strike', 'del', 'a', 'code', 'pre'];
const ENTITIES = { lt: '<', gt: '>', amp: '&', quot: '"' };
const DEFAULT_KINDS = ['message', 'edited_message', 'callback_query', 'my_chat_member'];

const refusal = (status, description, parameters) =>
  new Refusal(status, { ok: false, error_code: status, description, parameters });
const badRequest = (reason, parameters) => refusal(400, `Bad Request: ${reason}`, parameters);

function shownText(html) {
  const open = [];
  const text = html.replace(/<(\/?)([\w-]*)[^<>]*>|<|&(lt|gt|amp|quot);/g, (_, end, tag, name) => {
    if (name) return ENTITIES[name];
    if (!TAGS.includes(tag) || (end && open.pop() !== tag)) {
      throw badRequest(`can't parse entities: unexpected tag "${tag}"`);
    }
    if (!end) open.push(tag);
    return '';
  });
  if (open.length) throw badRequest("can't parse entities: can't find end tag");
  return text;
}

class Telegram {
  updates = [];
  nextUpdateId = 500;
  nextMessageId = 1;
  kinds = DEFAULT_KINDS;
  groups = [];
  messages = new Map();
  topics = new Map();
  files = new Map();
  presses = new Set();
  floods = new Map();
  commands = [];
  webhook = '';

  constructor({ now = Date.now, repeatDelayMs = 0 }) {
    this.repeatDelayMs = repeatDelayMs;
    this.server = new ApiServer({ name: 'Telegram', now, answer: (call) => this.answer(call) });
  }

  async answer({ path, params, response }) {
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(path) ?? [];
    if (!token) throw refusal(404, 'Not Found');
    if (token !== TOKEN || this.isRevoked) throw refusal(401, 'Unauthorized');
    if (isFile) return this.download(method);
    this.server.record('requests', { method, params });
    const seconds = this.floods.get(method);
    if (this.floods.delete(method)) {
      throw refusal(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds });
    }
    if (!Object.hasOwn(METHODS, method)) throw refusal(404, 'Not Found');
    return { ok: true, result: await METHODS[method](this, params, response) };
  }

  download(path) {
    const id = path.replace('files/', '');
    if (!this.files.has(id)) throw refusal(404, 'Not Found');
    this.server.record('downloads', { id });
    return Buffer.from(this.files.get(id).data);
  }

  queue(update) {
    const [kind] = Object.keys(update);
    if (!this.kinds.includes(kind) && kind === 'message_reaction') return;
    const lifeS = kind === 'callback_query' ? 150 : 86_400;
    const expiresAt = (update.message?.date ?? this.server.seconds()) + lifeS;
    this.updates.push({ expiresAt, update: { update_id: this.nextUpdateId++, ...update } });
    this.endPoll?.();
  }

  async getUpdates({ offset = 0, limit = 100, timeout = 0, allowed_updates: kinds }, response) {
    if (this.webhook) {
      throw refusal(409, "Conflict: can't use getUpdates method while webhook is active");
    }
    this.displacePoll();
    this.kinds = kinds ?? this.kinds;
    this.updates = this.updates.filter(
      ({ update, expiresAt }) => update.update_id >= offset && expiresAt > this.server.seconds(),
    );
    const isRepeat = offset === this.last?.offset && Date.now() < this.last.at + this.repeatDelayMs;
    const waitMs = Math.max(Math.min(timeout, 50) * 1000, isRepeat ? this.repeatDelayMs : 0);
    this.last = { offset, at: Date.now() };
    this.server.emit('change');
    if (!this.updates.length && waitMs) {
      await new Promise((resolve, reject) => {
        const timer = setTimeout(resolve, waitMs);
        response.once('close', () => clearTimeout(timer));
        this.endPoll = (error) => (error ? reject(error) : resolve());
      });
    }
    return this.updates.slice(0, Math.min(limit, 100)).map(({ update }) => update);
  }

  displacePoll() {
    this.endPoll?.(refusal(409, 'Conflict: terminated by other getUpdates request'));
  }

  group(wanted) {
    return this.groups.find(({ id, title }) => String(id) === String(wanted) || title === wanted);
  }

  chat(id) {
    if (Number(id) > 0) return { id: Number(id), type: 'private' };
    const { movedTo, ...group } = this.group(id) ?? {};
    if (!group.id) throw badRequest('chat not found');
    if (!movedTo) return group;
    throw badRequest('group chat was upgraded to a supergroup chat', {
      migrate_to_chat_id: movedTo,
    });
  }

  addMessage(fields) {
    const message = { message_id: this.nextMessageId++, date: this.server.seconds(), ...fields };
    this.messages.set(message.message_id, message);
    return message;
  }

  async send(params, html, file) {
    const chat = this.chat(params.chat_id);
    const topic = params.message_thread_id && Number(params.message_thread_id);
    if (topic && this.topics.get(topic)?.chat.id !== chat.id) {
      throw badRequest('message thread not found');
    }
    if (Buffer.byteLength(html) > 32_768) throw badRequest('text is too long');
    const text = params.parse_mode === 'HTML' ? shownText(html) : html;
    if (!file && !text.trim()) throw badRequest('message text is empty');
    if (text.length > (file ? 1024 : 4096)) {
      throw badRequest(file ? 'message caption is too long' : 'message is too long');
    }
    const keys = params.reply_markup?.inline_keyboard.flat();
    if (keys?.some(({ callback_data: data }) => !data || Buffer.byteLength(data) > 64)) {
      throw badRequest('BUTTON_DATA_INVALID');
    }
    const { reply_markup } = params;
    const message = this.addMessage({ chat, from: ME, text, reply_markup, ...inTopic(topic) });
    const linkPreview = !file && !params.link_preview_options?.is_disabled;
    const buttons = keys?.map((key) => key.text);
    const to = String(chat.id);
    await this.server.deliver(
      { to, id: message.message_id, text, html, buttons, linkPreview, file, topic },
      {
        fail: refusal(503, 'Service Unavailable'),
        refuse: refusal(403, 'Forbidden: bot was blocked by the user'),
      },
    );
    return message;
  }

  sendFile(params, field, type, maxBytes) {
    const file = params[field];
    if (!file?.data?.length) throw badRequest('file must be non-empty');
    if (file.data.length > maxBytes) throw refusal(413, 'Request Entity Too Large');
    return this.send(params, params.caption ?? '', { type, ...file });
  }

  attach({ data, mimetype, name, size = data.length }) {
    const id = `file${this.files.size}`;
    this.files.set(id, { data, size });
    const file = { file_id: id, file_unique_id: id, file_size: size };
    if (name) return { document: { ...file, file_name: name, mime_type: mimetype } };
    if (mimetype.startsWith('audio/')) {
      return { voice: { ...file, duration: 2, mime_type: mimetype } };
    }
    const thumbnail = { file_id: 'thumbnail', file_unique_id: 'thumbnail', width: 90, height: 90 };
    return { photo: [thumbnail, { ...file, width: 800, height: 800 }] };
  }

  receive({ from, name = 'Someone', group, text, file, mentions, ...said }) {
    const words = mentions?.length ? `@${ME.username} ${text}` : text;
    const chat = group
      ? this.chat(this.group(group).id)
      : { ...this.chat(from), first_name: name };
    const message = this.addMessage({
      chat,
      from: user(from, name),
      ...(said.t && { date: said.t }),
      ...(file ? { ...this.attach(file), caption: words } : { text: words }),
      ...inTopic(said.topic),
      media_group_id: said.album,
      // In a topic, what replies to nothing else replies to the topic's opening.
      reply_to_message: this.messages.get(said.quote ?? said.topic),
      forward_origin: said.forwarded && { type: 'hidden_user', date: 1, sender_user_name: 'Ana' },
      ...said.fields,
    });
    this.queue({ message });
    return message.message_id;
  }
}

const inTopic = (id) => id && { is_topic_message: true, message_thread_id: id };
const user = (id, name = 'Someone') => ({ id: Number(id), is_bot: false, first_name: name });

const METHODS = {
  getMe: () => ({ ...ME, can_read_all_group_messages: false }),
  getWebhookInfo: ({ webhook, updates }) => ({
    url: webhook,
    has_custom_certificate: false,
    pending_update_count: updates.length,
  }),
  getUpdates: (telegram, params, response) => telegram.getUpdates(params, response),
  sendMessage: (telegram, params) => telegram.send(params, params.text ?? ''),
  sendDocument: (telegram, params) => telegram.sendFile(params, 'document', 'document', 50 * MB),
  sendPhoto(telegram, params) {
    const { data } = params.photo;
    const isPng = data.toString('latin1', 1, 4) === 'PNG';
    const [width, height] = isPng ? [data.readUInt32BE(16), data.readUInt32BE(20)] : [1, 1];
    if (width + height > 10_000 || Math.max(width / height, height / width) > 20) {
      throw badRequest('PHOTO_INVALID_DIMENSIONS');
    }
    return telegram.sendFile(params, 'photo', 'image', 10 * MB);
  },
  sendChatAction(telegram, params) {
    telegram.server.record('typing', { to: String(telegram.chat(params.chat_id).id) });
    return true;
  },
  getFile({ files }, { file_id: id }) {
    if (!files.has(id)) throw badRequest('invalid file_id');
    if (files.get(id).size > 20 * MB) throw badRequest('file is too big');
    return { file_id: id, file_unique_id: id, file_path: `files/${id}` };
  },
  answerCallbackQuery({ presses }, { callback_query_id: id }) {
    if (presses.delete(id)) return true;
    throw badRequest('query is too old and response timeout expired or query ID is invalid');
  },
  editMessageReplyMarkup({ messages, server }, params) {
    const message = messages.get(params.message_id);
    if (message?.chat.id !== Number(params.chat_id)) throw badRequest('message to edit not found');
    const shown = server.records.sent.find(({ id }) => id === message.message_id);
    if (!shown.buttons) throw badRequest('message is not modified');
    shown.buttons = undefined;
    server.emit('change');
    return message;
  },
  setMyCommands(telegram, { commands }) {
    const isValid = ({ command, description }) =>
      /^[a-z0-9_]{1,32}$/.test(command) && /^.{1,256}$/u.test(description);
    if (commands.length > 100 || !commands.every(isValid)) throw badRequest('BOT_COMMAND_INVALID');
    telegram.commands = commands;
    return true;
  },
};

function people(telegram) {
  const { groups, messages, server } = telegram;
  return {
    receive: (said) => telegram.receive(said),
    update: (raw) => telegram.queue(raw),
    upload: (file) => telegram.attach(file),
    group({ name, id = -4000000001 - groups.length }) {
      groups.push({ id: Number(id), type: 'group', title: name });
      return String(id);
    },
    openTopic(id) {
      const created = { name: 'A topic', icon_color: 7322096 };
      const chat = telegram.chat(id);
      const opening = telegram.addMessage({ chat, from: ME, forum_topic_created: created });
      telegram.topics.set(opening.message_id, opening);
      return opening.message_id;
    },
    deleteTopic: (id) => void telegram.topics.delete(id),
    migrate(name, { quietly } = {}) {
      const group = telegram.group(name);
      const old = { ...group };
      const chat = { ...old, id: -1004503599627370 - groups.length, type: 'supergroup' };
      group.movedTo = chat.id;
      groups.unshift(chat);
      if (!quietly) {
        telegram.queue({ message: telegram.addMessage({ chat, migrate_from_chat_id: old.id }) });
        telegram.queue({
          message: telegram.addMessage({ chat: old, migrate_to_chat_id: chat.id }),
        });
      }
      return String(chat.id);
    },
    edit: (id, text) =>
      telegram.queue({
        edited_message: { ...messages.get(id), text, edit_date: server.seconds() },
      }),
    react(id, emoji, from) {
      const { chat } = messages.get(id);
      const change = { old_reaction: [], new_reaction: [{ type: 'emoji', emoji }] };
      const about = { chat, message_id: id, user: user(from ?? chat.id), date: server.seconds() };
      telegram.queue({ message_reaction: { ...about, ...change } });
    },
    press(sent, label, from = sent.to) {
      const message = messages.get(sent.id);
      const key = message.reply_markup.inline_keyboard.flat().find(({ text }) => text === label);
      const id = `${telegram.nextUpdateId}${'0'.repeat(15)}`;
      telegram.presses.add(id);
      const data = key.callback_data;
      telegram.queue({
        callback_query: { id, from: user(from), message, chat_instance: '1', data },
      });
    },
  };
}

export async function startTelegram(options = {}) {
  const telegram = new Telegram(options);
  await telegram.server.listen();
  return {
    url: telegram.server.url,
    token: TOKEN,
    me: ME,
    ...telegram.server.verbs(),
    ...people(telegram),
    restartIds: (id) => void (telegram.nextUpdateId = id),
    flood: (method, seconds) => void telegram.floods.set(method, seconds),
    setWebhook: (url) => void (telegram.webhook = url),
    rivalPoll: () => telegram.displacePoll(),
    revokeToken() {
      telegram.isRevoked = true;
      return () => void (telegram.isRevoked = false);
    },
    get commands() { return telegram.commands; },
    get waiting() { return telegram.updates.length; },
  };
}
