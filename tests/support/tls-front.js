// TLS in front of a stand-in, with a certificate that chosen commands find among their roots.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { makeCertificate } from './loopback.js';

const ROOTS = '/etc/ssl/certs';

/** Gives { url, trusting(command) }; the latter makes a command for which it is a root. */
export async function startTlsFront(t, plainUrl) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cronclaw-tls-'));
  const inFolder = (name) => path.join(folder, name);
  makeCertificate(folder);
  const [cert, key] = ['certificate.pem', 'key.pem'].map((name) => fs.readFileSync(inFolder(name)));

  // As update-ca-certificates leaves it: in the file of all, and under the hash of its name.
  execFileSync('cp', ['-a', ROOTS, inFolder('roots')]);
  fs.appendFileSync(inFolder('roots/ca-certificates.crt'), cert);
  const hash = execFileSync('openssl', ['x509', '-noout', '-hash'], { input: cert });
  fs.writeFileSync(inFolder(`roots/${String(hash).trim()}.0`), cert);

  const server = tls.createServer({ cert, key }, (socket) =>
    pipeline(socket, net.connect(new URL(plainUrl).port, '127.0.0.1'), socket, () => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    fs.rmSync(folder, { recursive: true });
  });
  return {
    url: `https://127.0.0.1:${server.address().port}`,
    trusting: (command) =>
      ['/usr/bin/bwrap', '--dev-bind', '/', '/', '--bind', inFolder('roots'), ROOTS, ...command],
  };
}
