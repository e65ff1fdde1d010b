// The environment for one run on a machine whose clock is wrong, while the services' are right.
// It is for a world that has not travelled.
import { fakeTimeLibrary } from './world.js';

export const clockWrongBy = (ms) => ({
  LD_PRELOAD: fakeTimeLibrary(),
  FAKETIME: `${ms < 0 ? '' : '+'}${ms / 1000}`,
  FAKETIME_DONT_FAKE_MONOTONIC: '1',
  FAKETIME_FORCE_MONOTONIC_FIX: '0',
});
