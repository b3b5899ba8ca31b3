import { Box, Table, VisuallyHidden } from '@mantine/core';
import type { Key, ReactNode } from 'react';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Numbers go right. So do a row's buttons, whose title is only read aloud. */
  kind?: 'number' | 'actions';
  /** Left out on a phone. */
  isMinor?: boolean;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => Key;
  /** Shown in place of a table with no rows. */
  empty: ReactNode;
}

export function DataTable<Row>({ label, columns, rows, keyOf, empty }: Props<Row>) {
  if (rows.length === 0) return empty;
  const look = ({ kind, isMinor }: Column<Row>) =>
    ({
      ta: kind && 'right',
      visibleFrom: isMinor ? 'sm' : undefined,
      style: kind === 'number' ? { whiteSpace: 'nowrap' } : undefined,
    }) as const;
  return (
    <Box role="group" aria-label={label} tabIndex={0} pos="relative" style={{ overflowX: 'auto' }}>
      <Table horizontalSpacing="md" highlightOnHover>
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Table.Th key={column.title} {...look(column)} c="dimmed" fw={500} fz="xs">
                {column.kind === 'actions' ? (
                  <VisuallyHidden>{column.title}</VisuallyHidden>
                ) : (
                  column.title
                )}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={keyOf(row)}>
              {columns.map((column) => (
                <Table.Td key={column.title} {...look(column)}>
                  {column.cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Box>
  );
}
