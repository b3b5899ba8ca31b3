import { Badge } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { AuditEntry } from '#domain';
import { api } from '../../api/client.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Older } from '../../ui/older.js';
import { Empty, Section } from '../../ui/page.js';
import { Time } from '../../ui/time.js';

const route = getRouteApi('/settings');
const PAGE = 50;

function Outcome({ status }: AuditEntry) {
  if (status === null) return <Badge color="yellow">Unanswered</Badge>;
  return (
    status >= 400 && (
      <Badge color="red">
        {status < 500 ? 'Refused' : 'Failed'}, {status}
      </Badge>
    )
  );
}

const COLUMNS: Column<AuditEntry>[] = [
  {
    title: 'Who',
    cell: ({ who, at }) => (
      <Noted
        note={
          <span style={{ whiteSpace: 'nowrap' }}>
            <Time at={at - (at % 1000)} />
          </span>
        }
      >
        {who}
      </Noted>
    ),
  },
  {
    title: 'What',
    cell: (entry) => (
      <Noted note={`${entry.request} ${entry.details}`}>
        {entry.action}
        {entry.madeId !== null && ` (id ${entry.madeId})`} <Outcome {...entry} />
      </Noted>
    ),
  },
  {
    title: 'From',
    cell: ({ address, accountId }) => (
      <Noted note={accountId === null && 'No account'}>{address}</Noted>
    ),
    isMinor: true,
  },
];

export function Audit() {
  const { tab, before } = route.useSearch();
  const navigate = route.useNavigate();
  const query = api.useQuery(
    'get',
    '/api/v1/audit',
    { params: { query: { before, limit: PAGE } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Section title="Audit log" about="Sign-ins and changes, newest first." flush>
      <Loaded query={query} height={400}>
        {({ audit }) => (
          <>
            <DataTable
              label="Audit log"
              columns={COLUMNS}
              rows={audit}
              keyOf={({ id }) => id}
              empty={<Empty title="Nothing yet" />}
            />
            <Older
              items={audit}
              size={PAGE}
              before={before}
              onChange={(before) => void navigate({ to: '/settings', search: { tab, before } })}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
