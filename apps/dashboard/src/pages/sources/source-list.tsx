import { Badge, Group, NativeSelect } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { Silence, SourceHealth } from '#domain';
import { selects } from '#domain/light';
import { api } from '../../api/client.js';
import { describeBreach } from '../../ui/alert-list.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { counted } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Section } from '../../ui/page.js';
import { Pager } from '../../ui/pager.js';
import { SearchInput } from '../../ui/search-input.js';
import { sourceKey, sourceName } from '../../ui/source-input.js';
import { Ago } from '../../ui/time.js';
import { HEALTH, HealthBadge, SLOWLY, isRetired } from './health.js';
import type { SourcesSearch } from './routes.js';
import { SourceActions } from './source-actions.js';

const route = getRouteApi('/sources');
const PAGE = 25;

type Row = SourceHealth & { visit?: Silence };

function Trouble({ worst, openAlerts }: SourceHealth) {
  if (!worst) return null;
  return (
    <TextLink to="/alerts/$id" params={{ id: worst.id }}>
      {worst.metric}: {describeBreach(worst)}
      {openAlerts > 1 && `, and ${counted(openAlerts - 1, 'other')}`}
    </TextLink>
  );
}

const COLUMNS: Column<Row>[] = [
  {
    title: 'Source',
    cell: ({ tags, series }) => (
      <Noted note={series > 0 ? counted(series, 'series', 'series') : 'Nothing is measured here'}>
        <bdi style={{ display: 'block', minWidth: 120 }}>{sourceName(tags)}</bdi>
      </Noted>
    ),
  },
  {
    title: 'Health',
    cell: (row) => (
      <Noted note={<Trouble {...row} />}>
        <Group gap={4}>
          <HealthBadge health={row.health} />
          {row.worst?.acknowledged && <Badge color="teal">Acknowledged</Badge>}
          {row.visit && <Badge color="blue">Site visit</Badge>}
          {isRetired(row) && <Badge color="gray">Retired</Badge>}
        </Group>
      </Noted>
    ),
  },
  {
    title: 'Last reading',
    isMinor: true,
    cell: ({ lastReadingAt }) => lastReadingAt !== null && <Ago at={lastReadingAt} />,
  },
  {
    title: 'Actions',
    kind: 'actions',
    cell: (row) => <SourceActions source={row} visit={row.visit} />,
  },
];

/** Finds the site visit that a source is under. */
function useVisits() {
  const { data, dataUpdatedAt } = api.useQuery('get', '/api/v1/silences', {}, SLOWLY);
  return ({ tags }: SourceHealth) =>
    data?.silences.find(
      ({ visit, from, match }) =>
        visit && from <= dataUpdatedAt && selects(match, { metric: '', tags }),
    );
}

export function SourceList() {
  const search = route.useSearch();
  const { health, offset = 0 } = search;
  const navigate = route.useNavigate();
  const change = (changed: SourcesSearch) =>
    void navigate({
      to: '/sources',
      search: { ...search, offset: undefined, ...changed },
      replace: 'q' in changed,
      resetScroll: false,
    });
  const [q] = useDebouncedValue(search.q?.trim() || undefined, 200);
  const query = api.useQuery(
    'get',
    '/api/v1/sources/health',
    { params: { query: { q, health, offset, limit: PAGE } } },
    { ...SLOWLY, placeholderData: keepPreviousData },
  );
  const visitOf = useVisits();
  return (
    <Section
      title="Worst first"
      about={query.data && counted(query.data.total, 'source')}
      flush
      actions={
        <>
          <SearchInput label="Search sources" value={search.q} onChange={(q) => change({ q })} />
          <NativeSelect
            aria-label="Health"
            size="xs"
            data={[
              { value: '', label: 'Any health' },
              ...Object.entries(HEALTH).map(([value, { label }]) => ({ value, label })),
            ]}
            value={health ?? ''}
            onChange={({ target }) =>
              change({ health: (target.value || undefined) as typeof health })
            }
          />
        </>
      }
    >
      <Loaded query={query} height={400}>
        {({ total, sources }) => (
          <>
            <DataTable
              label="Sources"
              columns={COLUMNS}
              rows={sources.map((source) => ({ ...source, visit: visitOf(source) }))}
              keyOf={({ tags }) => sourceKey(tags)}
              empty={
                <Empty title="No such sources">A source appears with its first reading.</Empty>
              }
            />
            <Pager
              things="sources"
              total={total}
              size={PAGE}
              offset={offset}
              onChange={(offset) => change({ offset })}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
