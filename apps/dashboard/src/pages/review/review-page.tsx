import { Button, Group, NativeSelect, Paper } from '@mantine/core';
import { getRouteApi } from '@tanstack/react-router';
import { call } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { Empty, Page } from '../../ui/page.js';
import { timesOf } from '../../ui/period.js';
import { RangeInput } from '../../ui/range-input.js';
import { RunOutcome } from '../../ui/run-outcome.js';
import { SelectionInput } from '../../ui/selection-input.js';
import { Ranking } from './ranking.js';
import type { ReviewSearch } from './routes.js';

const route = getRouteApi('/review');

const METHODS = [
  { value: '', label: 'Spikes, by sampling' },
  { value: 'knn', label: 'Spikes, by nearest neighbours' },
  { value: 'three-sigma', label: 'Extremes, by three sigma' },
  { value: 'esd', label: 'Extremes, by the ESD test' },
  { value: 'mahalanobis', label: 'At odds with siblings, by Mahalanobis' },
];

function RankForm() {
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const { select = {}, method } = search;
  const change = (changed: ReviewSearch, replace = true) =>
    void navigate({ search: (was) => ({ ...was, ...changed }), replace });
  const rank = useAction(
    () =>
      call('post', '/api/v1/runs', {
        body: { kind: 'rank', select, method, ...timesOf(search, Date.now()) },
      }),
    { onDone: ({ id }) => change({ run: id, at: undefined }, false) },
  );
  return (
    <Paper withBorder p="md">
      <SelectionInput value={select} onChange={(next) => change({ select: next })} />
      <Group gap="xs" mt="xs">
        <RangeInput value={search} onChange={change} />
        <NativeSelect
          aria-label="Method"
          size="xs"
          data={METHODS}
          value={method ?? ''}
          onChange={({ currentTarget: { value } }) =>
            change({ method: (value || undefined) as typeof method })
          }
        />
        <Button size="xs" ml="auto" loading={rank.isPending} onClick={() => rank.mutate()}>
          Rank outliers
        </Button>
      </Group>
    </Paper>
  );
}

export function ReviewPage() {
  const { run } = route.useSearch();
  const mayOperate = useMay('operate');
  return (
    <Page
      title="Review"
      about="Accept readings that were real, and reject a sensor’s faults. The raw readings never change."
    >
      {mayOperate && <RankForm />}
      {run === undefined ? (
        <Empty title="Nothing is ranked yet">
          {mayOperate
            ? 'Choose series and rank them. The strangest readings come first.'
            : 'An operator can rank outliers, and send you the link to look through.'}
        </Empty>
      ) : (
        <RunOutcome key={run} id={run} kind="rank">
          {(done) => <Ranking run={done} />}
        </RunOutcome>
      )}
    </Page>
  );
}
