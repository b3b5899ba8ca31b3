import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type BacktestRow, MINUTE } from '#domain';
import type { Api } from '../api.js';
import { type Tally, addScore, newTally } from './alarm-score.js';
import { parseTable, readText } from './table.js';

const LIMITS_NTU = [25, 50, 100];
const RULES = {
  'river preset': { preset: 'river' },
  'no preset': {},
  'plain threshold': { for: '0s' },
  'for, one more reading': { for: '1ms' },
};

const show = ({ caught, events, delayMs, glitches, false: wrong }: Tally) => ({
  false: `${wrong} of ${glitches}`,
  caught: `${caught} of ${events}`,
  'mean minutes late': Number((delayMs / caught / MINUTE || 0).toFixed(1)),
});

export async function rivers(api: Api, folders: string[]): Promise<void> {
  const pooled = new Map(Object.keys(RULES).map((name) => [name, newTally()]));
  const bySite = new Map<string, Tally>();
  for (const path of folders.flatMap((folder) =>
    readdirSync(folder).map((file) => join(folder, file)),
  )) {
    const [, station] = /([^/]+)\.csv(\.gz)?$/.exec(path) ?? [];
    if (!station) continue;
    const text = readText(path);
    const table = parseTable(text);
    // Stillwell gets the measurements only.
    const measured = Object.keys(table[0]).filter(
      (name) => name !== 'time' && !/_(label|code)$/.test(name),
    );
    const query = new URLSearchParams([
      ['tag', `station=${station}`],
      ...measured.map((name): [string, string] => ['columns', name]),
    ]);
    await api.call(`/api/v1/imports?${query.toString()}`, text);

    bySite.set(station, newTally());
    for (const above of LIMITS_NTU) {
      const readings = table
        .filter(({ turbidity }) => turbidity !== '')
        .map((row) => ({
          t: Date.parse(row.time),
          breaches: Number(row.turbidity) > above,
          label: row.turbidity_label,
        }));
      for (const [name, settings] of Object.entries(RULES)) {
        const rule = {
          name,
          select: { metric: 'turbidity', tags: { station } },
          when: { above },
          ...settings,
        };
        const { rows } = await api.run<BacktestRow>({ kind: 'backtest', rule });
        const sent = rows
          .filter(({ verdict }) => verdict === 'event')
          .map(({ notifiedAt }) => notifiedAt!);
        addScore(pooled.get(name)!, readings, sent);
        if ('preset' in settings) addScore(bySite.get(station)!, readings, sent);
      }
    }
  }
  for (const [title, tallies] of [
    ['All rivers', pooled],
    ['With the river preset', bySite],
  ] as const) {
    console.log(title);
    console.table(Object.fromEntries([...tallies].map(([name, tally]) => [name, show(tally)])));
  }
}
