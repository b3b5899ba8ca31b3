import { afterAll, beforeAll, expect, it } from 'vitest';
import { MINUTE } from '#domain';
import { Api } from './support/api.js';
import { startStillwell } from './support/stillwell.js';

const METRICS = 12;
const HOSTS = 320;
const HISTORY = 30;
let api: Api;

beforeAll(async () => {
  api = new Api(await startStillwell({ env: { STILLWELL_AUTO_RANK: 'false' } }));
});
afterAll(() => api.server.stop());

it('still hears siblings where there are too many watches to follow them all', async () => {
  // Every rule would follow every metric of every host: far more than a partition keeps awake.
  for (let m = 0; m < METRICS; m++)
    await api.post('rules', { name: `r${m}`, select: { metric: `m_${m}` }, when: { above: 25 } });
  const start = Date.now() - (HISTORY + 2) * MINUTE;
  const write = (step: number, rise = (_host: number, _metric: number) => 0) => {
    const lines = Array.from({ length: HOSTS }, (_, host) => {
      const fields = Array.from(
        { length: METRICS },
        (__, m) => `${m}=${(5 + 0.1 * Math.sin(step * step + m) + rise(host, m)).toFixed(2)}`,
      );
      return `m,host=h${host} ${fields.join()} ${start + step * MINUTE}`;
    });
    return api.post('/write?precision=ms', lines.join('\n'));
  };
  for (let step = 0; step < HISTORY; step++) await write(step);
  // The last two hosts jump, and on one of them another metric rises too.
  await write(HISTORY, (host, m) =>
    host < HOSTS - 2 ? 0 : m === 0 ? 300 : m === 1 && host === HOSTS - 1 ? 10 : 0,
  );
  await api.settle();

  const { alerts } = await api.get('alerts');
  expect(
    alerts
      .map(({ tags, state, verified }) => [tags.host, state, verified].join(' '))
      .sort((a, b) => a.localeCompare(b)),
  ).toEqual(['h318 pending false', 'h319 firing true']);
});
