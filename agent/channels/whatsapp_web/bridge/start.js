// What must be done before the page has started.
import { page } from './bridge.js';
import { listenForBans } from './standing.js';
import { refuseFreezeWatcher, stopUnneeded } from './thrift.js';

// The page announces the account as online whenever it has focus, which a headless page always
// has, and the phone then stops notifying.
Document.prototype.hasFocus = () => false;

// A blank page has no storage.
if (location.protocol.startsWith('http')) {
  // A closed browser leaves this behind, and the page would wait a second for that tab to answer.
  // The lock on the profile means that there is no other tab.
  localStorage.removeItem('whatsapp-mutex');
  navigator.storage?.persist(); // The page itself asks only on Windows.
}

refuseFreezeWatcher();

// The page sets this when its modules may be used, shortly before it connects.
Object.defineProperty(page, 'Debug', {
  configurable: true,
  set(value) {
    Object.defineProperty(page, 'Debug', { value, writable: true, enumerable: true });
    queueMicrotask(listenForBans);
    queueMicrotask(stopUnneeded);
  },
});
