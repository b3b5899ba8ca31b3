import { Badge, Group, List, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import type { ImportReport } from '#domain';
import { keyOf } from '#domain/light';
import { type Column, DataTable } from '../../ui/data-table.js';
import { counted, formatCount, formatValue } from '../../ui/format.js';
import { Noted } from '../../ui/noted.js';
import { Empty } from '../../ui/page.js';
import { Pager } from '../../ui/pager.js';
import { SeriesName } from '../../ui/series-name.js';
import { Time } from '../../ui/time.js';
import { reworded } from './option-fields.js';

const PAGE = 25;
const MOST_COLUMNS = 60;
const MOST_LINES = 5;

const COLUMNS: Column<ImportReport['series'][number]>[] = [
  {
    title: 'Series',
    cell: (one) => (
      <Noted
        note={[one.unit, one.flags && `flags ${one.flags.join(' ')}`].filter(Boolean).join(', ')}
      >
        <SeriesName {...one} />
      </Noted>
    ),
  },
  { title: 'Readings', kind: 'number', cell: ({ readings }) => formatCount(readings) },
  {
    title: 'First and last',
    cell: ({ first, last }) => (
      <Stack gap={0} fz="xs" style={{ whiteSpace: 'nowrap' }}>
        <Time at={first} />
        <Time at={last} />
      </Stack>
    ),
  },
  { title: 'Lowest', kind: 'number', isMinor: true, cell: ({ min }) => formatValue(min) },
  { title: 'Highest', kind: 'number', isMinor: true, cell: ({ max }) => formatValue(max) },
];

const LOSSES = [
  ['missing', 'cell holds no reading', 'cells hold no reading'],
  [
    'duplicated',
    'reading repeats a time, and the last is kept',
    'readings repeat a time, and the last is kept',
  ],
  ['refused', 'row or cell cannot be read', 'rows or cells cannot be read'],
] as const;

function remarksOf(report: ImportReport): string[] {
  const losses = LOSSES.filter(([kind]) => report[kind] > 0).map(([kind, one, many]) => {
    const lines = report.lines[kind];
    const where = lines.slice(0, MOST_LINES).join(', ') + (lines.length > MOST_LINES ? ', …' : '');
    return counted(report[kind], one, many) + (where && ` (line ${where})`);
  });
  return [...losses, ...[...report.refusals, ...report.notes].map(reworded)];
}

export const totalOf = ({ readings, series }: ImportReport) =>
  `${counted(readings, 'reading')} in ${counted(series.length, 'series', 'series')}`;

/** What a file holds. It runs to the edges of a section. */
export function Report({ report }: { report: ImportReport }) {
  const { columns, series } = report;
  const [asked, setOffset] = useState(0);
  const offset = asked < series.length ? asked : 0;
  const remarks = remarksOf(report);
  const others = columns.filter(({ role }) => role !== 'readings').slice(0, MOST_COLUMNS);
  return (
    <>
      <Stack gap="xs" px="md" pb="sm">
        {remarks.length > 0 && (
          <List size="sm" spacing={2} style={{ overflowWrap: 'anywhere' }}>
            {remarks.map((remark, i) => (
              <List.Item key={i}>{remark}</List.Item>
            ))}
          </List>
        )}
        {others.length > 0 && (
          <Group gap={6}>
            <Text size="sm" c="dimmed">
              Other columns
            </Text>
            {others.map(({ name, role }, i) => (
              <Badge key={i} color={role === 'left out' ? 'gray' : undefined} fw={500}>
                <bdi>{name || 'unnamed'}</bdi>: {role}
              </Badge>
            ))}
          </Group>
        )}
      </Stack>
      <DataTable
        label="Series in the file"
        columns={COLUMNS}
        rows={series.slice(offset, offset + PAGE)}
        keyOf={keyOf}
        empty={<Empty title="It holds no readings" />}
      />
      <Pager
        things="series"
        total={series.length}
        size={PAGE}
        offset={offset}
        onChange={setOffset}
      />
    </>
  );
}
