// What the real servers that the tests start have in common.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const FILES = ['key.pem', 'certificate.pem'];
let contents;

/**
 * Writes key.pem and certificate.pem for 127.0.0.1. They are the same for every server, so that one
 * SSL_CERT_FILE serves all, and hold for any date that a test travels to.
 */
export function makeCertificate(folder) {
  const command =
    '2020-01-01 openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes ' +
    '-days 36500 -subj /CN=loopback -addext subjectAltName=IP:127.0.0.1 ' +
    '-keyout key.pem -out certificate.pem';
  const paths = FILES.map((name) => path.join(folder, name));
  if (contents) paths.forEach((file, i) => fs.writeFileSync(file, contents[i], { mode: 0o600 }));
  else execFileSync('faketime', command.split(' '), { cwd: folder, stdio: 'pipe' });
  contents = paths.map((file) => fs.readFileSync(file));
}
