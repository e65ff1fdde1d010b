// A stand-in for the WhatsApp Cloud API on loopback: the Graph API, and the sender of webhooks.
// api-server.js lists its records and faults.
//
//   const cloud = await startCloudApi({ webhookPort });
//   cloud.receive({ from: '15550100001', text: 'hello' });
//   ...give the product cloud.settings, and run `serve`...
//   const [reply] = await cloud.waitForSent(1);
//
// Webhooks go to 127.0.0.1:webhookPort in order, each again and again until it gets a 200.
//
// Options
//   now          the server's clock in ms
//   lateErrors   a send outside the 24-hour window is accepted, and fails in a later status
//
// The world
//   receive({ from, text, ... })   gives the message's id. Other fields: name, t, quote (a message
//     id), forwarded, hidden (only the scoped id is given), fields (raw),
//     file: { data, mimetype, name, url }, for which `text` is the caption
//   compose(said)   the same as a change, not sent; post(changes, { secret }) tries once to deliver
//     those and gives the status, or 0 when nothing answers
//   scopedId(phone), react(id, emoji, from), press(message, label), closeWindow(phone)
//   waiting (webhooks without a 200), waitForStored()
//
// Faults
//   failLater(code)    the next send is accepted, reaches nobody, and gets a `failed` status
//   listRecipients([[listed, account]])   makes it a test number, which sends only to the numbers
//                      as Meta's console lists them; an account may write from another form
//   throttle(code, status = 400)   the next send gets this error
//   holdWebhooks()     none is delivered until the function that it gives is called
//   unsubscribe()      the account passes nothing on to this app, until a POST to subscribed_apps
//   denyManagement()   the token lacks whatsapp_business_management
//   revokeToken()      gives a function that ends it
import { createHash, createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiServer, Refusal } from './api-server.js';

const NUMBER_ID = '106540352242922';
const ACCOUNT_ID = '102290129340398';
const APP_ID = '670843887433847';
const NUMBER = '15550100000';
const TOKEN = 'EAAG-stand-in-access-token';
const APP_SECRET = 'stand-in-app-secret';
const DAY_S = 86_400;
const REDELIVERY_MS = 25;
const WINDOW_CLOSED = 131047;
const REASONS = {
  [WINDOW_CLOSED]: 'More than 24 hours have passed since the customer last replied to this number.',
  131016: 'Service unavailable.',
  131026: 'Message undeliverable.',
  131030: 'Recipient phone number not in allowed list.',
  131056: 'Too many messages sent to the same recipient in a short period of time.',
};
const UPLOAD_TYPES = new RegExp(
  '^(image/(jpeg|png|webp)|audio/(aac|amr|mp4|mpeg|ogg)|video/(mp4|3gpp)|text/plain|' +
    'application/(pdf|msword|vnd\\.ms-(excel|powerpoint)|vnd\\.openxmlformats-.*))$',
);

const errorOf = (code, details = REASONS[code]) => ({
  code,
  message: `(#${code}) ${details}`,
  error_data: { details },
});
const refusal = (code, details, status = 400, more = {}) =>
  new Refusal(status, { error: { ...errorOf(code, details), type: 'OAuthException', ...more } });
const scopedId = (phone) => `US.9${[...phone].reverse().join('')}`;
const phoneOf = (id) => [...id.slice('US.9'.length)].reverse().join('');

function check(isValid, what) {
  if (!isValid) throw refusal(100, `Invalid parameter: ${what}`);
}

function limited(text, max, what) {
  check(typeof text === 'string' && text.trim() && text.length <= max, what);
  return text;
}

class CloudApi {
  media = new Map();
  wroteAt = new Map();
  senders = new Map();
  buttons = new Map();
  webhooks = [];
  count = 0;
  apps = new Set(['525650000000001', APP_ID]);

  constructor({ now = Date.now, ...options }) {
    Object.assign(this, options);
    this.server = new ApiServer({ name: 'Cloud API', now, answer: (call) => this.answer(call) });
    this.server.once('close', () => (this.isClosed = true));
  }

  answer({ path, params, request }) {
    if (request.headers.authorization !== `Bearer ${TOKEN}` || this.isRevoked) {
      throw refusal(190, 'Error validating access token: Session has expired', 401);
    }
    const [, version, id, edge = ''] = path.split('/');
    const method = `${request.method} ${id === NUMBER_ID ? 'number' : 'media'}/${edge}`;
    this.server.record('requests', { method, params });
    if (version === 'attachments') {
      this.server.record('downloads', { id });
      return Buffer.from(this.media.get(id).data);
    }
    if (id === ACCOUNT_ID && edge === 'subscribed_apps') return this.subscribedApps(request.method);
    if (method === 'GET number/') {
      const asksHealth = request.url.includes('health_status');
      return { id, ...(asksHealth ? health() : { display_phone_number: `+${NUMBER}` }) };
    }
    if (method === 'GET media/' && this.media.has(id)) return this.describeMedia(id);
    if (!method.startsWith('POST number/')) {
      throw refusal(100, `Object with ID '${id}' does not exist`, 400, { error_subcode: 33 });
    }
    check(params.messaging_product === 'whatsapp', 'messaging_product');
    if (edge === 'media') return this.upload(params);
    return params.status ? this.markRead(params) : this.send(params);
  }

  subscribedApps(method) {
    if (this.deniesManagement) throw refusal(200, 'Permissions error', 403);
    if (method === 'POST') return this.apps.add(APP_ID) && { success: true };
    return { data: [...this.apps].map((id) => ({ whatsapp_business_api_data: { id, name: id } })) };
  }

  describeMedia(id) {
    const { mimetype, data, url = `${this.server.url}/attachments/${id}` } = this.media.get(id);
    return { messaging_product: 'whatsapp', id, url, mime_type: mimetype, file_size: data.length };
  }

  keep(file) {
    const id = String(1_000_000 + this.media.size);
    this.media.set(id, file);
    return id;
  }

  upload({ file }) {
    check(UPLOAD_TYPES.test(file.mimetype), `Received file of type '${file.mimetype}'`);
    const maxMb = { image: 5, audio: 16, video: 16 }[file.mimetype.split('/')[0]] ?? 100;
    check(file.data.length && file.data.length <= maxMb << 20, 'file size');
    return { id: this.keep(file) };
  }

  markRead({ status, message_id: id, typing_indicator: typing }) {
    const to = this.senders.get(id);
    check(status === 'read' && to, 'message_id');
    this.server.record('seen', { to });
    if (typing) this.server.record('typing', { to });
    return { success: true };
  }

  content(id, { type, [type]: content }) {
    check(content, 'type');
    if (type === 'text') {
      return { text: limited(content.body, 4096, 'body'), linkPreview: !!content.preview_url };
    }
    if (type === 'interactive') {
      const replies = content.action.buttons.map(({ reply }) => reply);
      const buttons = replies.map(({ title }) => limited(title, 20, 'title'));
      check(content.type === 'button' && buttons.length >= 1 && buttons.length <= 3, 'buttons');
      check(new Set(buttons).size === buttons.length, 'Duplicate button title');
      for (const reply of replies) limited(reply.id, 256, 'id');
      this.buttons.set(id, replies);
      return { text: limited(content.body.text, 1024, 'body'), buttons };
    }
    check(this.media.has(content.id), 'media id');
    check(type === 'document' || !content.filename, 'filename');
    const text = 'caption' in content ? limited(content.caption, 1024, 'caption') : '';
    return { text, file: { ...this.media.get(content.id), type, name: content.filename } };
  }

  async send(params) {
    check(params.to ? /^\+\d+$/.test(params.to) : params.recipient, 'to');
    const typed = params.to?.slice(1) ?? phoneOf(params.recipient);
    const to = this.recipients ? this.recipients.get(typed) : typed;
    if (!to) throw refusal(131030);
    const id = `wamid.out${++this.count}`;
    const message = { to, id, ...this.content(id, params) };
    const report = (status, code) => {
      const timestamp = String(this.server.seconds());
      const about = { id, status, timestamp, recipient_id: to, errors: code && [errorOf(code)] };
      const { biz_opaque_callback_data } = params;
      this.queue(change({ statuses: [{ ...about, biz_opaque_callback_data }] }));
    };
    const { throttled, lateCode } = this;
    this.throttled = this.lateCode = undefined;
    const isOpen = this.server.seconds() < this.wroteAt.get(to) + DAY_S;
    if (throttled) throw throttled;
    if (!isOpen && !this.lateErrors) throw refusal(WINDOW_CLOSED);
    if (lateCode || !isOpen) {
      report('failed', lateCode ?? WINDOW_CLOSED);
    } else {
      const errors = { fail: refusal(131016, undefined, 500), refuse: refusal(131026) };
      try {
        await this.server.deliver(message, errors);
      } finally {
        if (this.server.records.sent.includes(message)) report('delivered');
      }
    }
    return { messaging_product: 'whatsapp', contacts: [{ wa_id: to }], messages: [{ id }] };
  }

  attach({ name, mimetype, ...file }, caption) {
    const type = name ? 'document' : mimetype.split('/')[0];
    const id = this.keep({ mimetype, ...file });
    const sha256 = createHash('sha256').update(file.data).digest('base64');
    const voice = type === 'audio' || undefined;
    return { type, [type]: { id, sha256, mime_type: mimetype, filename: name, caption, voice } };
  }

  compose({ from, name = 'Someone', text, file, t = this.server.seconds(), ...said }) {
    const id = `wamid.in${++this.count}`;
    const number = said.hidden ? undefined : from;
    this.senders.set(id, from);
    this.wroteAt.set(from, Math.max(t, this.wroteAt.get(from) ?? 0));
    const message = {
      id,
      from: number,
      from_user_id: scopedId(from),
      timestamp: String(t),
      context: said.forwarded ? { forwarded: true } : said.quote && { id: said.quote },
      ...(file ? this.attach(file, text) : text && { type: 'text', text: { body: text } }),
      ...said.fields,
    };
    const contacts = [{ profile: { name }, wa_id: number, user_id: scopedId(from) }];
    return change({ contacts, messages: [message] });
  }

  async post(changes, { secret = APP_SECRET } = {}) {
    const entry = changes.map((one) => ({ id: ACCOUNT_ID, changes: [one] }));
    // Meta escapes all that is not ASCII, and signs that form.
    const body = JSON.stringify({ object: 'whatsapp_business_account', entry }).replace(
      /[\u0080-\uffff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
    const headers = { 'content-type': 'application/json', 'x-hub-signature-256': signature };
    try {
      const response = await fetch(this.webhookUrl, { method: 'POST', headers, body });
      await response.arrayBuffer();
      return response.status;
    } catch {
      return 0;
    }
  }

  async queue(webhook) {
    if (!this.apps.has(APP_ID) || this.webhooks.push(webhook) > 1) return;
    while (this.webhooks.length && !this.isClosed) {
      if (!this.isHeld && (await this.post([this.webhooks[0]])) === 200) this.webhooks.shift();
      else await sleep(REDELIVERY_MS);
      this.server.emit('change');
    }
  }
}

function health() {
  const ids = { PHONE_NUMBER: NUMBER_ID, WABA: ACCOUNT_ID, BUSINESS: '5069140000001', APP: APP_ID };
  const entities = Object.entries(ids)
    .map(([type, id]) => ({ entity_type: type, id, can_send_message: 'AVAILABLE' }));
  return { health_status: { can_send_message: 'AVAILABLE', entities } };
}

function change(value) {
  const metadata = { display_phone_number: NUMBER, phone_number_id: NUMBER_ID };
  return { field: 'messages', value: { messaging_product: 'whatsapp', metadata, ...value } };
}

export async function startCloudApi({ webhookPort, ...options }) {
  const webhookUrl = `http://127.0.0.1:${webhookPort}/webhook`;
  const cloud = new CloudApi({ webhookUrl, ...options });
  await cloud.server.listen();
  function receive(said) {
    const webhook = cloud.compose(said);
    void cloud.queue(webhook);
    return webhook.value.messages[0].id;
  }
  return {
    webhookUrl,
    settings: {
      WHATSAPP_API_URL: `${cloud.server.url}/v26.0`,
      WHATSAPP_TOKEN: TOKEN,
      WHATSAPP_PHONE_NUMBER_ID: NUMBER_ID,
      WHATSAPP_APP_SECRET: APP_SECRET,
      WHATSAPP_VERIFY_TOKEN: 'stand-in-verify-token',
      WEBHOOK_PORT: String(webhookPort),
    },
    ...cloud.server.verbs(),
    receive,
    scopedId,
    compose: (said) => cloud.compose(said),
    post: (changes, how) => cloud.post(changes, how),
    react: (id, emoji, from) =>
      receive({ from, fields: { type: 'reaction', reaction: { message_id: id, emoji } } }),
    press({ id, to }, label) {
      const reply = cloud.buttons.get(id).find(({ title }) => title === label);
      const interactive = { type: 'button_reply', button_reply: reply };
      receive({ from: to, quote: id, fields: { type: 'interactive', interactive } });
    },
    closeWindow: (phone) => void cloud.wroteAt.delete(phone),
    waitForStored: (ms) => cloud.server.waitFor(() => !cloud.webhooks.length, ms),
    listRecipients: (pairs) => void (cloud.recipients = new Map(pairs)),
    failLater: (code) => void (cloud.lateCode = code),
    holdWebhooks() {
      cloud.isHeld = true;
      return () => void (cloud.isHeld = false);
    },
    throttle: (code, status) => void (cloud.throttled = refusal(code, 'Too many calls', status)),
    unsubscribe: () => void cloud.apps.delete(APP_ID),
    denyManagement: () => void (cloud.deniesManagement = true),
    revokeToken() {
      cloud.isRevoked = true;
      return () => void (cloud.isRevoked = false);
    },
    get waiting() { return cloud.webhooks.length; },
  };
}
