import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ROOT } from './world.js';

/** The home that agent/run.sh would use. */
export function configuredHome() {
  const { CRONCLAW_HOME, XDG_DATA_HOME } = process.env;
  const installed = path.join(XDG_DATA_HOME || `${os.homedir()}/.local/share`, 'cronclaw');
  return CRONCLAW_HOME || (fs.existsSync(path.join(ROOT, '.env')) ? ROOT : installed);
}
