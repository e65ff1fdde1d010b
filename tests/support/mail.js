// Marta's mail account, on Debian's Dovecot and aiosmtpd: on loopback, with TLS and a login.
//
//   const mail = await startMail(t);        // without t, call `await mail.close()`
//   world.set(mail.settings);
//   mail.deliver({ from: 'Ana <ana@example.org>', subject: 'Rent', body: 'It is due.' });
//       also: to, headers, html, attachments: [{ name, type, data }], or raw for the whole mail;
//       folder ('INBOX'), flags (Maildir letters: S seen, F flagged), at (when it arrived)
//   mail.folder('Archive')                  [{ subject, flags, raw }], oldest first
//   mail.sent()                             what SMTP took: [{ from, to: [], raw }]
//   mail.logins()                           how often IMAP has been logged in to
//   mail.clear()                            empties every folder, and sent()
//
// SMTP refuses nobody@… at once and full@… after the text. It takes a mail to unconfirmed@…, and
// then drops the connection. Both servers take the password as an XOAUTH2 token too.
// Options: folders (name to special use) and dovecot (more lines of its configuration).
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePorts, makeCertificate } from './loopback.js';
import { until } from './world.js';

export const MAIL_ADDRESS = 'marta@example.org';
export const MAIL_PASSWORD = 'correct-horse-battery';

const SMTP_SERVER = fileURLToPath(new URL('smtp_server.py', import.meta.url));
const FOLDERS = { Sent: 'Sent', Archive: 'Archive', Trash: 'Trash', Junk: 'Junk' };

/** Dovecot keeps no mail as root, so root runs it as nobody. */
function account() {
  const name = process.getuid() === 0 ? ['nobody'] : [];
  const id = (flag) => execFileSync('id', [flag, ...name], { encoding: 'utf8' }).trim();
  return { uid: Number(id('-u')), gid: Number(id('-g')), user: id('-un'), group: id('-gn') };
}

function dovecotConfiguration(root, owner, [plainPort, tlsPort], folders, more) {
  const mailboxes = Object.entries(folders).map(
    ([name, use]) => `mailbox "${name}" {\n${use ? `special_use = \\${use}` : ''}\n}`,
  );
  return `
    base_dir = ${root}/run
    state_dir = ${root}/run
    log_path = ${root}/dovecot.log
    protocols = imap
    listen = 127.0.0.1
    default_internal_user = ${owner.user}
    default_internal_group = ${owner.group}
    default_login_user = ${owner.user}
    first_valid_uid = 1
    first_valid_gid = 0
    ssl_cert = <${root}/certificate.pem
    ssl_key = <${root}/key.pem
    auth_mechanisms = plain login xoauth2
    auth_failure_delay = 0
    mail_location = maildir:${root}/mail
    mail_fsync = never
    passdb {
      driver = passwd-file
      args = ${root}/users
    }
    userdb {
      driver = static
      args = uid=${owner.uid} gid=${owner.gid} home=${root}
    }
    service anvil {
      chroot =
      unix_listener anvil-auth-penalty {
        mode = 0
      }
    }
    service imap-login {
      chroot =
      service_count = 0
      inet_listener imap {
        port = ${plainPort}
      }
      inet_listener imaps {
        port = ${tlsPort}
      }
    }
    namespace inbox {
      inbox = yes
      ${mailboxes.join('\n')}
    }
    ${more}\n`;
}

const encodedWord = (text) =>
  /^[ -~]*$/.test(text) ? text : `=?utf-8?B?${Buffer.from(text).toString('base64')}?=`;

function mimePart(type, data, name) {
  const lines = Buffer.from(data).toString('base64').replace(/.{76}/g, '$&\r\n');
  const disposition = name ? `Content-Disposition: attachment; filename="${name}"\r\n` : '';
  const head = `Content-Type: ${type}\r\n${disposition}Content-Transfer-Encoding: base64`;
  return `${head}\r\n\r\n${lines}\r\n`;
}

function compose(letter, number) {
  const { from = 'Ana Reis <ana@example.org>', to = MAIL_ADDRESS, subject = '' } = letter;
  const { body = '', html, headers, attachments = [] } = letter;
  const all = {
    From: from,
    To: to,
    Subject: encodedWord(subject),
    'Message-ID': `<${number}@example.org>`,
    'MIME-Version': '1.0',
    ...headers,
  };
  const head = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  const text = mimePart(`text/${html ? 'html' : 'plain'}; charset=utf-8`, html ?? body);
  if (attachments.length === 0) return head.join('') + text;
  const files = attachments.map(({ name, type = 'application/octet-stream', data }) =>
    mimePart(type, data, encodedWord(name)),
  );
  const parts = [text, ...files].map((part) => `--part\r\n${part}`).join('');
  return `${head.join('')}Content-Type: multipart/mixed; boundary=part\r\n\r\n${parts}--part--\r\n`;
}

class MailAccount {
  #owner = account();
  #children = [];
  #delivered = 0;
  root = fs.mkdtempSync(path.join(os.tmpdir(), 'mail-'));

  #own(...names) {
    for (const name of names) fs.chownSync(name, this.#owner.uid, this.#owner.gid);
  }

  #maildir(folder) {
    return path.join(this.root, 'mail', folder === 'INBOX' ? '' : `.${folder}`);
  }

  #files(maildir) {
    return ['cur', 'new'].flatMap((part) =>
      fs.readdirSync(path.join(maildir, part)).map((name) => path.join(maildir, part, name)),
    );
  }

  #log() {
    return fs.readFileSync(path.join(this.root, 'dovecot.log'), 'utf8');
  }

  #spawn(program, args, options) {
    const child = spawn(program, args, { env: {}, cwd: this.root, ...options });
    child.said = '';
    child.stderr.on('data', (text) => (child.said += text));
    child.ended = once(child, 'exit');
    this.#children.push(child);
    return child;
  }

  async #startImap(folders, more) {
    const { root } = this;
    const { uid, gid } = this.#owner;
    const ports = await freePorts(2);
    const configuration = dovecotConfiguration(root, this.#owner, ports, folders, more);
    fs.writeFileSync(`${root}/dovecot.conf`, configuration);
    fs.writeFileSync(`${root}/users`, `${MAIL_ADDRESS}:{PLAIN}${MAIL_PASSWORD}\n`);
    fs.writeFileSync(`${root}/dovecot.log`, '');
    this.#own(root, ...fs.readdirSync(root).map((name) => path.join(root, name)));
    for (const folder of ['INBOX', ...Object.keys(folders)]) this.makeFolder(folder);
    // setpriv ends it with the test, however that ends.
    const command = ['--pdeathsig', 'TERM', '/usr/sbin/dovecot', '-F', '-c', 'dovecot.conf'];
    const dovecot = this.#spawn('/usr/bin/setpriv', command, { uid, gid });
    await until(() => dovecot.exitCode !== null || this.#log().includes('starting up'));
    assert.equal(dovecot.exitCode, null, `Dovecot did not start: ${dovecot.said}${this.#log()}`);
    return ports;
  }

  async #startSmtp() {
    const args = [SMTP_SERVER, this.root, MAIL_ADDRESS, MAIL_PASSWORD];
    const server = this.#spawn('/usr/bin/python3', args);
    const [port] = await Promise.race([once(server.stdout, 'data'), server.ended]);
    assert.equal(server.exitCode, null, `aiosmtpd did not start: ${server.said}`);
    return Number(String(port));
  }

  async start({ folders = FOLDERS, dovecot = '' }) {
    makeCertificate(this.root);
    const started = [this.#startImap(folders, dovecot), this.#startSmtp()];
    const [[plainPort, tlsPort], smtpPort] = await Promise.all(started);
    this.starttlsUrl = `imap://127.0.0.1:${plainPort}`;
    this.settings = {
      MAIL_ADDRESS: `Marta Silva <${MAIL_ADDRESS}>`,
      MAIL_PASSWORD,
      IMAP_URL: `imaps://127.0.0.1:${tlsPort}`,
      SMTP_URL: `smtp://127.0.0.1:${smtpPort}`,
      SSL_CERT_FILE: `${this.root}/certificate.pem`,
    };
  }

  makeFolder(folder) {
    const parts = ['', 'cur', 'new', 'tmp'].map((part) => path.join(this.#maildir(folder), part));
    for (const part of parts) fs.mkdirSync(part, { recursive: true });
    this.#own(...parts);
  }

  deliver(letter) {
    const { folder = 'INBOX', flags = '', at = Date.now() } = letter;
    const name = `${1e9 + ++this.#delivered}.test`;
    const draft = path.join(this.#maildir(folder), 'tmp', name);
    fs.writeFileSync(draft, letter.raw ?? compose(letter, this.#delivered));
    fs.utimesSync(draft, new Date(at), new Date(at));
    this.#own(draft);
    const place = flags ? `cur/${name}:2,${flags}` : `new/${name}`;
    fs.renameSync(draft, path.join(this.#maildir(folder), place));
  }

  folder(name = 'INBOX') {
    const mails = this.#files(this.#maildir(name)).map((file) => {
      const raw = fs.readFileSync(file, 'utf8');
      const subject = raw.match(/^Subject: (.*)/m)?.[1];
      return { subject, flags: file.split(':2,')[1] ?? '', raw, file };
    });
    return mails.sort(
      (one, other) => fs.statSync(one.file).mtimeMs - fs.statSync(other.file).mtimeMs,
    );
  }

  sent() {
    const log = path.join(this.root, 'sent.jsonl');
    const lines = fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('\n') : [];
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  logins() {
    return this.#log().split('Login: user=').length - 1;
  }

  clear() {
    const others = fs.readdirSync(this.#maildir('INBOX')).filter((name) => name.startsWith('.'));
    for (const folder of ['INBOX', ...others.map((name) => name.slice(1))]) {
      for (const file of this.#files(this.#maildir(folder))) fs.rmSync(file);
    }
    fs.rmSync(path.join(this.root, 'sent.jsonl'), { force: true });
  }

  async close() {
    for (const child of this.#children) child.kill();
    await Promise.all(this.#children.map((child) => child.ended));
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function startMail(t, options = {}) {
  const mail = new MailAccount();
  t?.after(() => mail.close());
  await mail.start(options);
  return mail;
}
