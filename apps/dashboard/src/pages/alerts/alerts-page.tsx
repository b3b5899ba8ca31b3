import { Group, Pill, Select } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import { api } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { tagParams } from '../../api/series.js';
import { AlertList } from '../../ui/alert-list.js';
import { formatTags } from '../../ui/format.js';
import { ButtonLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty, Page, Section } from '../../ui/page.js';
import type { AlertsSearch } from './routes.js';
import { Silences } from './silences.js';

const route = getRouteApi('/alerts');
const PAGE = 50;

const STATES = { pending: 'Being weighed', firing: 'Open', resolved: 'Over', suppressed: 'Held' };
const VERDICTS = {
  event: 'Event',
  'sensor-fault': 'Sensor fault',
  silent: 'Silent source',
  glitch: 'Glitch',
  finding: 'Finding',
};

function Filters() {
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const { data } = api.useQuery('get', '/api/v1/rules');
  const change = (changed: AlertsSearch) =>
    void navigate({ search: { ...search, ...changed, before: undefined } });
  const filter = (
    key: 'state' | 'verdict' | 'ruleId',
    label: string,
    choices: Record<string, string>,
  ) => (
    <Select
      aria-label={label}
      size="xs"
      w={150}
      searchable={key === 'ruleId'}
      allowDeselect={false}
      data={[['', `Any ${label.toLowerCase()}`], ...Object.entries(choices)].map(
        ([value, label]) => ({ value, label }),
      )}
      value={String(search[key] ?? '')}
      onChange={(value) =>
        change({ [key]: (key === 'ruleId' ? Number(value) : value) || undefined })
      }
    />
  );
  return (
    <>
      {search.tags && (
        <Pill
          withRemoveButton
          removeButtonProps={{
            'aria-label': 'Show every source',
            'aria-hidden': false,
            tabIndex: 0,
          }}
          onRemove={() => change({ tags: undefined })}
        >
          {formatTags(search.tags)}
        </Pill>
      )}
      {filter('state', 'State', STATES)}
      {filter('verdict', 'Verdict', VERDICTS)}
      {filter(
        'ruleId',
        'Rule',
        Object.fromEntries(data?.rules.map(({ id, name }) => [id, name]) ?? []),
      )}
    </>
  );
}

export function AlertsPage() {
  const search = route.useSearch();
  const { state, verdict, ruleId, before, tags = {} } = search;
  const query = {
    state,
    ruleId,
    before,
    ...(verdict === 'silent' ? { isSilent: 'true' } : { verdict, isSilent: verdict && 'false' }),
    tag: tagParams(tags),
    limit: PAGE,
  };
  const list = api.useQuery(
    'get',
    '/api/v1/alerts',
    { params: { query } },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  const oldest = list.data?.alerts[PAGE - 1];
  return (
    <Page title="Alerts">
      <Silences />
      <Section title="Newest first" actions={<Filters />} flush>
        <Loaded query={list} height={400}>
          {({ alerts }) =>
            alerts.length > 0 ? (
              <AlertList alerts={alerts} />
            ) : (
              <Empty title="No such alerts">
                Every breach of a rule is listed here, whether it was sent or held.
              </Empty>
            )
          }
        </Loaded>
      </Section>
      <Group justify="center" gap="xs">
        {before && (
          <ButtonLink variant="default" to="/alerts" search={{ ...search, before: undefined }}>
            Newest
          </ButtonLink>
        )}
        {oldest && (
          <ButtonLink variant="default" to="/alerts" search={{ ...search, before: oldest.id }}>
            Older
          </ButtonLink>
        )}
      </Group>
    </Page>
  );
}
