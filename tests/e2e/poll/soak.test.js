import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soak } from '../../soak/soak.js';

test('a short soak of kills and faults on three channels loses and repeats nothing', async (t) => {
  const pace = { actionShare: 0.5, faultEvery: 12, window: 40 };
  const figures = await soak(t, { messages: 340, seed: 1, ...pace });
  assert.ok(figures.faults['run killed'] && figures.faults['model error']);
  assert.ok(figures.appends > 0 && figures.reminders > 0);
});
