// The three channels as a world joins them, so that one test can run on each:
//
//   for (const { name, marta, serviceOf } of CHANNELS) {
//     const world = await startWorld(t, { [name]: true });
//     const service = serviceOf(world);
import { once } from 'node:events';
import { createServer } from 'node:net';
import { startCloudApi } from '../standins/cloud-api.js';
import { startTelegram } from '../standins/telegram.js';
import { startWhatsApp } from '../standins/whatsapp/index.js';

export const MARTA = '15550100001';
export const RUI = '15550100002';
/** Wider than 32 bits, as Telegram's ids are. */
export const MARTA_ID = '7000000001';
export const RUI_ID = '7000000002';

/**
 * A free port below the range that the kernel hands out, so that no other connection takes it
 * while its listener is down.
 */
export async function freePort() {
  const port = 10_000 + Math.floor(Math.random() * 20_000);
  const server = createServer().listen(port, '127.0.0.1');
  const isFree = await once(server, 'listening').catch(() => false);
  await new Promise((resolve) => server.close(resolve));
  return isFree ? port : freePort();
}

export const CHANNELS = [
  {
    name: 'whatsapp',
    marta: MARTA,
    rui: RUI,
    groupSetting: 'AUTHORIZED_GROUPS',
    serviceOf: (world) => world.wa,
    async join(world, options) {
      // The world has to see a browser alive to know its helpers later.
      const onConnect = () => world.processes();
      world.wa = await startWhatsApp({ linked: true, onConnect, ...options });
      world.set({ WHATSAPP_WEB_URL: world.wa.url, AUTHORIZED_NUMBERS: `${MARTA},${RUI}` });
    },
  },
  {
    name: 'telegram',
    marta: MARTA_ID,
    rui: RUI_ID,
    groupSetting: 'TELEGRAM_ALLOWED_GROUPS',
    serviceOf: (world) => world.telegram,
    async join(world, options) {
      world.telegram = await startTelegram(options);
      world.set({
        OWNERS: `${MARTA},telegram:${MARTA_ID}`,
        TELEGRAM_API_URL: world.telegram.url,
        TELEGRAM_BOT_TOKEN: world.telegram.token,
        TELEGRAM_ALLOWED_USERS: `${MARTA_ID},${RUI_ID}`,
      });
    },
  },
  {
    name: 'cloud',
    marta: MARTA,
    rui: RUI,
    serviceOf: (world) => world.cloud,
    async join(world, options) {
      world.cloud = await startCloudApi({ webhookPort: await freePort(), ...options });
      world.set({ ...world.cloud.settings, WHATSAPP_ALLOWED_NUMBERS: `${MARTA},${RUI}` });
    },
  },
];
