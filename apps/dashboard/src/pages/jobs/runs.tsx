import { Button, NativeSelect, Switch } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { Run } from '#domain';
import { formatDuration } from '#domain/light';
import { api } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { capitalised } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Older } from '../../ui/older.js';
import { Empty, Section } from '../../ui/page.js';
import { Ago } from '../../ui/time.js';
import type { JobsSearch } from './routes.js';
import { RunButton } from './run-button.js';
import { RunBadge, STATE_COLORS, subjectOf, titleOf } from './run-words.js';

const route = getRouteApi('/jobs');
const PAGE = 25;

const describeProgress = ({ stage, stages, shardsDone, shards }: Run['progress']) =>
  `Stage ${stage + 1} of ${stages}, ${shardsDone} of ${shards} shards`;

const COLUMNS: Column<Run>[] = [
  {
    title: 'Run',
    cell: ({ id, kind, request, automatic, scheduleId }) => (
      <Noted note={`${subjectOf(request, automatic)}${scheduleId === null ? '' : ' (scheduled)'}`}>
        <TextLink to="/jobs/$id" params={{ id }}>
          {titleOf(kind)}, run {id}
        </TextLink>
      </Noted>
    ),
  },
  {
    title: 'State',
    cell: ({ state, error, progress }) => (
      <Noted
        note={state === 'running' ? describeProgress(progress) : error}
        isError={state === 'failed'}
      >
        <RunBadge state={state} />
      </Noted>
    ),
  },
  { title: 'Started', isMinor: true, cell: ({ createdAt }) => <Ago at={createdAt} /> },
  {
    title: 'Took',
    kind: 'number',
    isMinor: true,
    cell: ({ createdAt, finishedAt }) =>
      finishedAt !== null && formatDuration(finishedAt - createdAt),
  },
  { title: 'Actions', kind: 'actions', cell: (run) => <RunButton run={run} size="xs" /> },
];

export function Runs() {
  const search = route.useSearch();
  const { state, automatic, scheduleId, before } = search;
  const navigate = route.useNavigate();
  const change = (changed: JobsSearch) =>
    void navigate({
      to: '/jobs',
      search: { ...search, before: undefined, ...changed },
      resetScroll: false,
    });
  const query = api.useQuery(
    'get',
    '/api/v1/runs',
    // An automatic run is routine, unless it is among the failures that someone is looking for.
    {
      params: {
        query: {
          state,
          scheduleId,
          before,
          automatic: automatic || state ? undefined : 'false',
          limit: PAGE,
        },
      },
    },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  return (
    <Section
      title={scheduleId ? `Runs of schedule ${scheduleId}` : 'Newest first'}
      flush
      actions={
        <>
          {scheduleId ? (
            <Button variant="default" size="xs" onClick={() => change({ scheduleId: undefined })}>
              All runs
            </Button>
          ) : (
            !state && (
              <Switch
                label="Automatic runs too"
                checked={automatic ?? false}
                onChange={({ target }) => change({ automatic: target.checked || undefined })}
              />
            )
          )}
          <NativeSelect
            aria-label="State"
            size="xs"
            data={['', ...Object.keys(STATE_COLORS)].map((value) => ({
              value,
              label: capitalised(value || 'any state'),
            }))}
            value={state ?? ''}
            onChange={({ target }) =>
              change({ state: (target.value || undefined) as typeof state })
            }
          />
        </>
      }
    >
      <Loaded query={query} height={300}>
        {({ runs }) => (
          <>
            <DataTable
              label="Runs"
              columns={COLUMNS}
              rows={runs}
              keyOf={({ id }) => id}
              empty={
                <Empty title="No such runs">
                  A run is one analysis, carried out as map and reduce jobs.
                </Empty>
              }
            />
            <Older
              items={runs}
              size={PAGE}
              before={before}
              onChange={(before) => change({ before })}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
