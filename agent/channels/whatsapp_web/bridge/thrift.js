// What the page does only for a person at its screen, or to diagnose itself. None of it is upkeep,
// and together it is much of the page's cost.
import { LATE_MODULE_MS, find, page, sleep } from './bridge.js';

/** @type {[import('./bridge.js').Need, string][]} */
const UNNEEDED = [
  ['logger', 'logImpl'], // Its debug log, kept in IndexedDB.
  ['memoryStatistics', 'setCurrentMemoryScenario'],
  ['emojiSearch', 'updateEmojiTrie'],
  ['pictures', 'loadEmojis'],
  ['pictures', 'loadInitialAssets'],
];
const NO_PREFETCH = 'wa_web_disable_prefetch_loadables';

/**
 * The page reports five times a second to a worker that looks for freezes. It does without both
 * when that worker cannot be started.
 */
export function refuseFreezeWatcher() {
  page.Worker = new Proxy(Worker, {
    construct(target, given, newTarget) {
      if (given[1]?.name === 'RSTWebWorker') throw new Error('not available');
      return Reflect.construct(target, given, newTarget);
    },
  });
}

export function stopUnneeded() {
  for (const [name, method] of UNNEEDED) {
    const owner = find(name);
    if (owner?.[method]) owner[method] = () => {};
  }
  // By the page's own switch, it then loads the code of a screen only when that is opened.
  const flags = find('featureFlags');
  const valueOf = flags?.getABPropConfigValue;
  if (!valueOf) return;
  flags.getABPropConfigValue = (/** @type {unknown[]} */ ...given) =>
    given[0] === NO_PREFETCH || valueOf(...given);
}

/** @type {Promise<unknown> | undefined} */
let loading;

/** For when a module is missing: another build may keep it with the code of a screen. */
export const loadOtherScreens = () =>
  (loading ??= Promise.race([find('prefetch')?.(), sleep(LATE_MODULE_MS)]).catch(() => {}));
