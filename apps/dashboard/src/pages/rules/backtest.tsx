import { Loader, Stack, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { useRef, useState } from 'react';
import type { RuleRequest, SeriesAnswer } from '#domain';
import { keyOf, messageOf } from '#domain/light';
import { useMay } from '../../shell/session.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty, Section } from '../../ui/page.js';
import { timesOf } from '../../ui/period.js';
import { RangeInput } from '../../ui/range-input.js';
import { BacktestChart } from './backtest-chart.js';
import { Comparison } from './comparison.js';
import { type Draft, ruleOf } from './draft.js';
import { Episodes, surroundings } from './episodes.js';
import type { BacktestSearch } from './routes.js';
import { extentOf, useBacktest, useSelected, usualPeriod } from './use-backtest.js';

function attempt(draft: Draft): { rule?: RuleRequest; lack?: string } {
  try {
    return { rule: ruleOf(draft) };
  } catch (error) {
    return { lack: messageOf(error) };
  }
}

function Replay({ draft, selected }: { draft: Draft; selected: SeriesAnswer }) {
  const search: BacktestSearch = useSearch({ strict: false });
  const navigate = useNavigate();
  const change = (changed: BacktestSearch) =>
    void navigate({ to: '.', search: { ...search, ...changed }, resetScroll: false });
  const chart = useRef<HTMLDivElement>(null);
  const [now] = useState(Date.now);
  const { from, to, last, all } = search;
  const period =
    (all ?? from ?? to ?? last) === undefined ? usualPeriod(selected) : { from, to, last };
  const times = timesOf(period, now);
  const extent = extentOf(selected)!;
  const whole = { from: times.from ?? extent.from, to: times.to ?? extent.to };

  const { rule, lack = 'Only an operator can run a backtest.' } = attempt(draft);
  const played = useMay('operate') ? rule : undefined;
  const query = useBacktest(played, times);
  const outcome = played && query.data;
  return (
    <Stack>
      <Section
        title="Backtest"
        about={
          outcome
            ? `What it would have done with ${counted(outcome.summary.readings, 'reading')} of ${counted(outcome.summary.series, 'series', 'series')}.`
            : 'What it would have done with the stored readings.'
        }
        actions={
          <>
            {outcome && query.isFetching && <Loader size="xs" role="status" aria-label="Loading" />}
            <RangeInput
              value={period}
              onChange={(chosen) =>
                change({
                  ...chosen,
                  all: (chosen.from ?? chosen.last) === undefined || undefined,
                  zoom: undefined,
                })
              }
            />
          </>
        }
      >
        {played ? (
          <Loaded query={query} height={190}>
            {({ summary }) => <Comparison summary={summary} />}
          </Loaded>
        ) : (
          <Text size="sm">{lack}</Text>
        )}
      </Section>
      <div ref={chart}>
        <BacktestChart
          series={selected.series}
          rows={outcome?.rows ?? []}
          when={draft.when}
          chosen={search.series}
          whole={whole}
          zoom={search.zoom}
          onChange={change}
        />
      </div>
      {outcome && (
        <Episodes
          rows={outcome.rows}
          onPick={(row) => {
            change({ series: keyOf(row), zoom: surroundings(row, whole) });
            chart.current?.scrollIntoView({ block: 'center' });
          }}
        />
      )}
    </Stack>
  );
}

export function Backtest({ draft: typed }: { draft: Draft }) {
  const [draft] = useDebouncedValue(typed, 300);
  const isChosen =
    (draft.select.metric ?? draft.select.tags ?? draft.when.fault ?? draft.when.silent) !==
    undefined;
  const query = useSelected(draft.select, isChosen);
  const nothing = (title: string, text: string) => (
    <Section title="Backtest">
      <Empty title={title}>{text}</Empty>
    </Section>
  );
  if (!isChosen)
    return nothing(
      'Choose a metric or a tag',
      'The rule is then replayed over the stored readings as you type.',
    );
  return (
    <Loaded query={query} height={500}>
      {(selected) =>
        extentOf(selected) ? (
          <Replay draft={draft} selected={selected} />
        ) : (
          nothing(
            'No readings match yet',
            'The rule can still be saved. It watches such series once they appear.',
          )
        )
      }
    </Loaded>
  );
}
