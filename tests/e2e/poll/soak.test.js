import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soak } from '../../soak/soak.js';

test('a short soak of kills and faults on three channels loses and repeats nothing', async (t) => {
  const pace = { actionShare: 0.5, faultEvery: 7, window: 40 };
  const figures = await soak(t, { messages: 200, seed: 1, ...pace });
  for (const fault of ['run killed', 'model error', 'clock jump', 'fullDisk', 'restore'])
    assert.ok(figures.faults[fault], fault);
  assert.ok(figures.appends > 0 && figures.reminders > 0);
});
