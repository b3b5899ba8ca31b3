import type { QueuesReport } from '#domain';
import { api } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Section } from '../../ui/page.js';
import { Ago } from '../../ui/time.js';

const COLUMNS: Column<QueuesReport['failures'][number]>[] = [
  {
    title: 'Job',
    cell: ({ jobId, runId }) => (
      <Noted note={runId !== null && jobId}>
        {runId === null ? (
          jobId
        ) : (
          <TextLink to="/jobs/$id" params={{ id: runId }}>
            Run {runId}
          </TextLink>
        )}
      </Noted>
    ),
  },
  { title: 'Error', cell: ({ error, at }) => <Noted note={<Ago at={at} />}>{error}</Noted> },
  { title: 'Attempts', kind: 'number', isMinor: true, cell: ({ attempts }) => attempts },
];

export function Failures() {
  return (
    <Section
      title="Failed jobs"
      about="The latest that the queues still keep. A job that an outage stopped is queued again."
      flush
    >
      <Loaded query={api.useQuery('get', '/api/v1/queues', {}, LIVE)}>
        {({ failures }) => (
          <DataTable
            label="Failed jobs"
            columns={COLUMNS}
            rows={failures}
            keyOf={({ jobId }) => jobId}
            empty={<Empty title="No job has failed" />}
          />
        )}
      </Loaded>
    </Section>
  );
}
