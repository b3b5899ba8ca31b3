import { Badge } from '@mantine/core';
import { getRouteApi } from '@tanstack/react-router';
import type { Rule } from '#domain';
import { describeFilter } from '#domain/light';
import { api, call, withId } from '../../api/client.js';
import { useMay } from '../../shell/session.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { capitalised, counted } from '../../ui/format.js';
import { ButtonLink, TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Page, Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { SearchInput } from '../../ui/search-input.js';
import { describeCondition } from './words.js';

const route = getRouteApi('/rules');
const SHOWN = 200;

const describeExtras = ({ preset, for: lasting, overrides = [] }: Rule) =>
  [
    lasting && `lasting ${lasting}`,
    preset && `${typeof preset === 'string' ? preset : 'its own'} preset`,
    overrides.length > 0 && counted(overrides.length, 'override'),
  ]
    .filter(Boolean)
    .join(', ');

const COLUMNS: Column<Rule>[] = [
  {
    title: 'Rule',
    cell: ({ id, name, select }) => (
      <Noted note={describeFilter(select)}>
        <TextLink to="/rules/$id" params={{ id }} fw={550}>
          {name}
        </TextLink>
      </Noted>
    ),
  },
  {
    title: 'When',
    cell: (rule) => (
      <Noted note={capitalised(describeExtras(rule))}>
        {capitalised(describeCondition(rule.when))}
      </Noted>
    ),
  },
  {
    title: 'Severity',
    isMinor: true,
    cell: ({ severity }) => (
      <Badge color={severity === 'critical' ? 'red' : 'gray'}>{capitalised(severity)}</Badge>
    ),
  },
  {
    title: 'Alerts',
    isMinor: true,
    cell: ({ id }) => (
      <TextLink to="/alerts" search={{ ruleId: id }}>
        See its alerts
      </TextLink>
    ),
  },
];

const ACTIONS: Column<Rule> = {
  title: 'Actions',
  kind: 'actions',
  cell: ({ id, name }) => (
    <RowMenu
      name={name}
      actions={[
        dangerous('Delete', name, 'Its open alerts are closed, and its past ones stay.', () =>
          call('delete', '/api/v1/rules/{id}', withId(id)),
        ),
      ]}
    />
  ),
};

export function RulesPage() {
  const { q = '' } = route.useSearch();
  const navigate = route.useNavigate();
  const mayOperate = useMay('operate');
  const query = api.useQuery('get', '/api/v1/rules');
  const isFound = ({ name, select }: Rule) =>
    `${name} ${describeFilter(select)}`.toLowerCase().includes(q.toLowerCase());
  const found = (query.data?.rules as Rule[] | undefined)?.filter(isFound) ?? [];
  return (
    <Page
      title="Rules"
      actions={mayOperate && <ButtonLink to="/rules/new">Write a rule</ButtonLink>}
    >
      <Section
        title="In force"
        about={
          found.length > SHOWN && `The first ${SHOWN} of ${found.length}. Search for the others.`
        }
        flush
        actions={
          <SearchInput
            label="Search rules"
            value={q}
            onChange={(q) => void navigate({ to: '/rules', search: { q }, replace: true })}
          />
        }
      >
        <Loaded query={query}>
          {() => (
            <DataTable
              label="Rules"
              columns={mayOperate ? [...COLUMNS, ACTIONS] : COLUMNS}
              rows={found.slice(0, SHOWN)}
              keyOf={({ id }) => id}
              empty={
                <Empty title={q ? 'No such rule' : 'No rules yet'}>
                  A rule names some series and a condition. Stillwell weighs each breach, and sends
                  the real ones.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Section>
    </Page>
  );
}
