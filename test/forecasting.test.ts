// Forecasting, smoothing, decomposition and regression through REST and the CLI.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { HOUR } from '#domain';
import { Api } from './support/api.js';
import { runCli } from './support/cli.js';
import { startStillwell } from './support/stillwell.js';

const START = Date.parse('2024-03-01T00:00:00Z');
const HOURS = 240;
const warmth = (hour: number) => 12 + 3 * Math.sin((2 * Math.PI * hour) / 24);

let api: Api;
const run = (line: string) => runCli(line.split(' '), { STILLWELL_DATA: api.server.data });

beforeAll(async () => {
  api = new Api(await startStillwell({ env: { STILLWELL_AUTO_RANK: 'false' } }));
  const lines = Array.from({ length: HOURS }, (_, hour) =>
    Object.entries({
      celsius: warmth(hour),
      fahrenheit: 1.8 * warmth(hour) + 32,
      oxygen: 14 - warmth(hour) / 2,
      disk: hour < HOURS - 20 ? 40 + hour / 10 : 0,
    }).map(([metric, v]) => `${metric},station=mill value=${v} ${START + hour * HOUR}`),
  );
  await api.post('/write?precision=ms', lines.flat().join('\n'));
});

afterAll(() => api?.server.stop());

describe.concurrent('forecasting', () => {
  it('forecasts the steps after the last reading before `to`', async () => {
    const rows = await api.rows({
      kind: 'forecast',
      select: { metric: 'celsius' },
      horizon: 2,
      to: START + 200 * HOUR,
    });
    expect(rows).toEqual(
      [200, 201].map((hour) => {
        const v = expect.closeTo(warmth(hour), 3);
        return {
          metric: 'celsius',
          tags: { station: 'mill' },
          t: START + hour * HOUR,
          v,
          lower: v,
          upper: v,
        };
      }),
    );
  });

  it('leaves out what a person rejected, and says what it chose', async () => {
    const from = START + (HOURS - 20) * HOUR;
    await api.post('reviews', {
      action: 'reject',
      select: { metric: 'disk' },
      from,
      to: from + 20 * HOUR,
      reason: 'unmounted',
    });
    const { stdout } = await run('forecast -m disk --horizon 2h');
    expect(stdout).toMatch(/2024-03-11T01:00:00Z +64\.1 /);
    expect(stdout).toMatch(
      /no season in 240 readings, leaving out 20 rejected.* Models: .* for the last value/,
    );
  });

  it.each([
    ['smooth -m disk --window 3 --centred --csv', /^metric,tags,t,v,smoothed\r?\n.*,40,40\.05/],
    ['decompose -m celsius', /a season of 1 d.*\n.*first 200 of 240 rows/],
    [
      'regress -m oxygen --on celsius --on fahrenheit',
      /celsius\{station=mill\} +-0\.5 .*\n.*collinear with celsius/,
    ],
  ])('%s', async (line, expected) => {
    expect((await run(line)).stdout).toMatch(expected);
  });

  it('says why it cannot forecast', async () => {
    const { code, stderr } = await run('forecast -m oxygen --to 2024-03-01T02:00:00Z');
    expect(code).toBe(1);
    expect(stderr).toContain('oxygen{station=mill} has too few usable readings in this range: 2');
  });
});
