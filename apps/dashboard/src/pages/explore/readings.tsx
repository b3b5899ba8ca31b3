import { Group, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { MINUTE, type TimeRange, durationMs, formatDuration, keyOf } from '#domain/light';
import type { ListedSeries } from '../../api/series.js';
import { Chart } from '../../chart/chart.js';
import { useEachSeries } from '../../chart/use-chart.js';
import { ZoomButtons } from '../../chart/zoom-buttons.js';
import { useMay } from '../../shell/session.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { ErrorNote } from '../../ui/error-note.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import { type Period, grainOf, timesOf } from '../../ui/period.js';
import { RangeInput } from '../../ui/range-input.js';
import { useNow } from '../../ui/time.js';
import { chartsOf } from './drawing.js';
import { ExportDialog } from './export-dialog.js';
import { MarkDialog } from './mark-dialog.js';
import { MarkedList } from './marked-list.js';
import { Toolbar } from './toolbar.js';
import { useAnalyses } from './use-analyses.js';
import { useMarked } from './use-marked.js';
import { useView } from './use-view.js';

/** An end that the period leaves open goes to the readings' own, and on over a forecast. */
function rangeOf(period: Period, extent: TimeRange, now: number, aheadMs: number): TimeRange {
  const { from = extent.from, to = extent.to } = timesOf(period, now);
  const end = to + (period.to === undefined ? aheadMs : 0);
  return from < end ? { from, to: end } : { from, to: from + MINUTE };
}

function extentOf(shown: ListedSeries[], now: number): TimeRange {
  const times = shown.flatMap(({ first, last }) => (first === null ? [] : [first, last!]));
  if (times.length === 0) return { from: now - MINUTE, to: now };
  const [from, to] = [Math.min(...times), Math.max(...times)];
  return { from, to: to + grainOf({ from, to }) };
}

export function Readings({ shown }: { shown: ListedSeries[] }) {
  const { from, to, last, layers, drag, change, ...view } = useView();
  const mayOperate = useMay('operate');
  const forecast = mayOperate ? view.forecast : undefined;
  const now = useNow();
  const period = { from, to, last };
  const extent = extentOf(shown, now);
  const range = rangeOf(period, extent, now, durationMs(forecast ?? ''));
  const zoom = (times: TimeRange) => change({ ...times, last: undefined });
  const [dragged, setDragged] = useState<{ series: ListedSeries[]; range: TimeRange }>();

  const hasCleaned = layers.includes('cleaned');
  const raw = useEachSeries(shown, { ...range, flags: layers.includes('flags') });
  const cleaned = useEachSeries(hasCleaned ? shown : [], {
    ...range,
    values: 'cleaned',
    flags: false,
  });
  const marked = useMarked(shown, range);
  const analyses = useAnalyses(shown, mayOperate && layers.includes('outliers'), forecast);
  const labelsOf = (series: ListedSeries) =>
    (layers.includes('labels') && marked.data?.find(({ key }) => key === keyOf(series))?.labels) ||
    [];

  return (
    <Stack gap="sm">
      <Group justify="space-between" gap="xs">
        <Group gap="xs" maw="100%">
          <RangeInput value={period} onChange={change} />
          <ZoomButtons range={range} onChange={zoom} />
        </Group>
        <Group gap="xs">
          {mayOperate && (
            <DialogButton
              size="xs"
              dialog={(close) => <MarkDialog series={shown} range={range} onClose={close} />}
            >
              Label or correct
            </DialogButton>
          )}
          <DialogButton
            size="xs"
            dialog={(close) => (
              <ExportDialog shown={shown} times={timesOf(period, now)} onClose={close} />
            )}
          >
            Export
          </DialogButton>
        </Group>
      </Group>
      <Toolbar last={extent.to} isRunning={analyses.isRunning} />
      {analyses.notes.map((note, i) => (
        <Text key={i} size="sm" c="dimmed">
          {note}
        </Text>
      ))}
      <ErrorNote error={cleaned.error ?? marked.error} />
      <Loaded query={raw} height={400}>
        {(rawOf) =>
          chartsOf(
            shown.map((series) => ({
              series,
              raw: rawOf(series),
              cleaned: hasCleaned ? cleaned.data?.(series) : undefined,
              labels: labelsOf(series),
              analyses: analyses.marksOf(series),
            })),
          ).map(({ title, series, step, isEmpty, ...marks }, _, { length }) => (
            <Section
              key={title}
              title={title}
              actions={
                <Text size="xs" c="dimmed" mt={4}>
                  {step
                    ? `Mean and extremes of each ${formatDuration(step)}`
                    : isEmpty
                      ? !raw.isPlaceholderData && 'No readings in this range'
                      : 'Single readings'}
                </Text>
              }
            >
              <Chart
                {...marks}
                label={title}
                range={range}
                height={length > 1 ? 200 : 380}
                onPick={(picked) =>
                  drag && mayOperate ? setDragged({ series, range: picked }) : zoom(picked)
                }
              />
            </Section>
          ))
        }
      </Loaded>
      {marked.data && <MarkedList marked={marked.data} onShow={zoom} />}
      {dragged && <MarkDialog {...dragged} onClose={() => setDragged(undefined)} />}
    </Stack>
  );
}
