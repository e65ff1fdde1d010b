// Under the sanitizers, making a database takes longer than most tests. So each build makes one,
// and homes start with a copy.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const STORE = 'state/cronclaw.db';

function emptyStoreOf(binary) {
  const kept = `${binary}.empty.db`;
  const madeAt = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (madeAt(kept) > madeAt(binary)) return kept;
  const home = fs.mkdtempSync(`${kept}-`);
  fs.writeFileSync(path.join(home, '.env'), '');
  execFileSync(binary, ['runs'], { env: { CRONCLAW_HOME: home, G_SLICE: 'always-malloc' } });
  fs.renameSync(path.join(home, STORE), kept);
  fs.rmSync(home, { recursive: true });
  return kept;
}

export function giveEmptyStore(home, binary) {
  const store = path.join(home, STORE);
  if (fs.existsSync(store)) return;
  fs.mkdirSync(path.dirname(store), { recursive: true });
  fs.copyFileSync(emptyStoreOf(binary), store);
}
