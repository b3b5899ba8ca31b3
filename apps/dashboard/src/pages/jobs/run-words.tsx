import { Badge } from '@mantine/core';
import type { Run, RunRequest, Selection } from '#domain';
import { describeFilter } from '#domain/light';
import { capitalised } from '../../ui/format.js';

const KINDS: Record<RunRequest['kind'], string> = {
  rank: 'Rank outliers',
  score: 'Score every reading',
  classify: 'Classify faults',
  forecast: 'Forecast',
  smooth: 'Smooth',
  decompose: 'Split into trend and season',
  regress: 'Regress',
  backtest: 'Backtest',
  train: 'Train a model',
  'train-table': 'Train a model on a table',
};

export const titleOf = (kind: string) => KINDS[kind as RunRequest['kind']] ?? kind;

export function subjectOf(request: object, isAutomatic = false): string {
  const { select, model, rule } = request as {
    select?: Selection;
    model?: string;
    rule?: { select: Selection };
  };
  const selection = select ?? rule?.select;
  const series = isAutomatic ? 'new readings' : selection && describeFilter(selection);
  return [model && `model ${model}`, series].filter(Boolean).join(', ');
}

export const STATE_COLORS: Record<Run['state'], string> = {
  queued: 'yellow',
  running: 'blue',
  done: 'teal',
  failed: 'red',
  cancelled: 'gray',
};

export function RunBadge({ state }: Pick<Run, 'state'>) {
  return (
    <Badge color={STATE_COLORS[state]} miw="max-content">
      {capitalised(state)}
    </Badge>
  );
}
