// Many series with few readings each, where the cost of a series outweighs that of its readings.
import { equal } from 'node:assert';
import { seededRandom } from '#algorithms';
import { MINUTE, type QueryAnswer, type RankRow } from '#domain';
import type { Api } from '../api.js';
import { peakMemory, printTable, scaled, spread, timed } from './measure.js';

const SERIES = scaled(100_000);
const READINGS = 30;
const START = Date.UTC(2023, 0);
const SPIKED = { host: 'h7', minute: 11 };

export async function shortSeries(api: Api): Promise<void> {
  console.log(`${SERIES} series of ${READINGS} readings, once each`);
  const random = seededRandom('short');
  for (let minute = 0; minute < READINGS; minute++) {
    const lines = Array.from({ length: SERIES }, (_, s) => {
      const spike = `h${s}` === SPIKED.host && minute === SPIKED.minute ? 1000 : 0;
      return `load,host=h${s} value=${(50 + spike + random()).toFixed(2)} ${START + minute * MINUTE}`;
    });
    await api.call('/write?precision=ms', lines.join('\n'));
  }
  await api.packed();
  peakMemory(api.server);

  const ranking = (form: object) => async () => {
    const { rows } = await api.run<RankRow>({ kind: 'rank', ...form });
    equal(`${rows[0].tags.host} ${rows[0].t}`, `${SPIKED.host} ${START + SPIKED.minute * MINUTE}`);
  };
  const works = {
    'Top 100, the default form': ranking({}),
    "Top 100, the paper's form": ranking({ on: 'value', samples: 1 }),
    'The mean of all, by 10 min': async () => {
      const query = JSON.stringify({ select: { metric: 'load' }, every: '10m', aggregate: 'avg' });
      equal((await api.call<QueryAnswer>('/api/v1/query', query)).series[0].members, SERIES);
    },
  };
  const rows = [];
  for (const [name, work] of Object.entries(works)) {
    const [ms] = await timed(work);
    rows.push([name, spread([ms / 1000], 's'), spread([(1000 * ms) / SERIES], 'µs')]);
  }
  printTable(['Work', 'Stillwell', 'A series'], rows);
  console.log(peakMemory(api.server));
}
