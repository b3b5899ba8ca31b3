import { Anchor, Text } from '@mantine/core';
import { useState } from 'react';
import type { BacktestRow } from '#domain';
import { HOUR, type TimeRange, formatDuration, keyOf } from '#domain/light';
import { AlertBadge } from '../../ui/alert-badge.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { capitalised, formatValue } from '../../ui/format.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Section } from '../../ui/page.js';
import { Pager } from '../../ui/pager.js';
import { SeriesName } from '../../ui/series-name.js';
import { Time } from '../../ui/time.js';

const PAGE = 10;

/** An episode, with enough on each side to show what is usual. */
export function surroundings({ startedAt, endedAt }: BacktestRow, whole: TimeRange): TimeRange {
  const end = endedAt ?? Math.max(whole.to, startedAt);
  const margin = Math.ceil(
    Math.max(2 * (end - startedAt), Math.min((whole.to - whole.from) / 20, 12 * HOUR), 1),
  );
  return { from: startedAt - margin, to: end + margin };
}

export function Episodes({
  rows,
  onPick,
}: {
  rows: BacktestRow[];
  onPick: (row: BacktestRow) => void;
}) {
  const [wanted, setOffset] = useState(0);
  const offset = wanted < rows.length ? wanted : 0;
  const columns: Column<BacktestRow>[] = [
    {
      title: 'Began',
      cell: (row) => (
        <Noted note={<SeriesName {...row} />}>
          <Anchor
            component="button"
            inherit
            ta="left"
            title="Show it on the chart"
            onClick={() => onPick(row)}
          >
            <Time at={row.startedAt} />
          </Anchor>
        </Noted>
      ),
    },
    {
      title: 'Verdict',
      cell: (row) => (
        <Noted note={capitalised(row.reasons.join('; '))}>
          <AlertBadge alert={row} />{' '}
          {row.notifiedAt !== null && row.verdict === 'event' && (
            <Text span size="xs">
              sent{' '}
              {row.notifiedAt > row.startedAt
                ? `after ${formatDuration(row.notifiedAt - row.startedAt)}`
                : 'at once'}
            </Text>
          )}
        </Noted>
      ),
    },
    { title: 'Reached', kind: 'number', isMinor: true, cell: ({ value }) => formatValue(value) },
  ];
  return (
    <Section title="Episodes" about="Newest first." flush>
      <DataTable
        label="Episodes"
        columns={columns}
        rows={rows.toReversed().slice(offset, offset + PAGE)}
        keyOf={(row) => `${keyOf(row)} ${row.startedAt} ${row.check}`}
        empty={<Empty title="The condition was never met" />}
      />
      <Pager
        total={rows.length}
        size={PAGE}
        things="episodes"
        offset={offset}
        onChange={setOffset}
      />
    </Section>
  );
}
