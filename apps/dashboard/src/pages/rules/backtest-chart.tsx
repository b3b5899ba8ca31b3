import { Button, Select } from '@mantine/core';
import type { BacktestRow, Condition } from '#domain';
import { type SeriesName, type TimeRange, formatSeries, keyOf } from '#domain/light';
import { Chart } from '../../chart/chart.js';
import type { Limit } from '../../chart/marks.js';
import { lineOf, useEachSeries } from '../../chart/use-chart.js';
import { ZoomButtons } from '../../chart/zoom-buttons.js';
import { lookOf } from '../../ui/alert-badge.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import type { BacktestSearch } from './routes.js';
import { describeCondition } from './words.js';

interface Props {
  series: SeriesName[];
  rows: BacktestRow[];
  when: Condition;
  chosen?: string;
  whole: TimeRange;
  zoom?: TimeRange;
  onChange: (changed: BacktestSearch) => void;
}

function limitsOf(when: Condition): Limit[] {
  const { above = when.outside?.[1], below = when.outside?.[0] } = when.forecast ?? when;
  return [{ above }, { below }].flatMap((side) => {
    const v = side.above ?? side.below ?? NaN;
    return Number.isNaN(v) ? [] : [{ v, label: describeCondition(side) }];
  });
}

/** Those with the most episodes come first. */
function choicesOf(series: SeriesName[], rows: BacktestRow[]) {
  const choices = new Map(
    series.map((name) => [keyOf(name), { name, episodes: [] as BacktestRow[] }]),
  );
  for (const row of rows) {
    const key = keyOf(row);
    if (!choices.has(key)) choices.set(key, { name: row, episodes: [] });
    choices.get(key)!.episodes.push(row);
  }
  return [...choices].sort(([, a], [, b]) => b.episodes.length - a.episodes.length);
}

export function BacktestChart({ series, rows, when, chosen, whole, zoom, onChange }: Props) {
  const choices = choicesOf(series, rows);
  const [key, { name, episodes }] = choices.find(([one]) => one === chosen) ?? choices[0];
  const range = zoom ?? { from: whole.from, to: Math.max(whole.to, whole.from + 1) };
  const query = useEachSeries([name], range);
  const pick = (picked?: TimeRange) => onChange({ series: key, zoom: picked });
  return (
    <Section
      title="Readings"
      actions={
        <>
          {zoom && (
            <Button variant="default" size="xs" onClick={() => pick()}>
              Whole period
            </Button>
          )}
          <ZoomButtons range={range} onChange={pick} />
        </>
      }
    >
      {choices.length > 1 && (
        <Select
          aria-label="Series on the chart"
          size="xs"
          mb="xs"
          searchable
          limit={50}
          allowDeselect={false}
          data={choices.map(([value, one]) => ({
            value,
            label: `${formatSeries(one.name)}: ${counted(one.episodes.length, 'episode')}`,
          }))}
          value={key}
          onChange={(value) => onChange({ series: value! })}
        />
      )}
      <Loaded query={query} height={280}>
        {(found) => (
          <Chart
            label={formatSeries(name)}
            range={range}
            lines={[lineOf(found(name))]}
            limits={limitsOf(when)}
            spans={episodes.map((one) => ({
              from: one.startedAt,
              to: one.endedAt ?? whole.to,
              ...lookOf(one),
            }))}
            onPick={pick}
          />
        )}
      </Loaded>
    </Section>
  );
}
