import { expect, it } from 'vitest';
import { openStore } from '../../../../test/support/store.js';
import { addLabels, labelsOf } from './labels.js';

it('takes a false alarm for a normal stretch, and leaves alone a class named glitch', async () => {
  const { db } = await openStore();
  const tags = { station: 'mill' };
  await addLabels(db, [{ tags, from: 0, to: 10, label: 'glitch' }], {
    origin: 'user',
    author: 'a',
  });
  await addLabels(db, [{ tags, from: 20, to: 30, label: 'glitch' }], {
    origin: 'verdict',
    author: 'a',
  });

  const [spans] = await labelsOf(db, [[{ metric: 'flow', tags }]], {}, ['user', 'verdict']);
  expect(spans.map(({ label }) => label)).toEqual(['glitch', 'normal']);
});
