import { Box, Table } from '@mantine/core';
import type { Validation } from '#domain';
import { formatCount } from '../../ui/format.js';

export const formatShare = (share: number | null) => share?.toFixed(2) ?? '–';

/** Each cell is shaded by its share of the row, so that a rare fault's misses show. */
export function ConfusionMatrix({ confusion: { labels, counts }, classes }: Validation) {
  const heading = { c: 'dimmed', fw: 500, fz: 'xs', ta: 'right' } as const;
  const shade = (row: number, column: number) => {
    const count = counts[row][column];
    const share = count / counts[row].reduce((sum, one) => sum + one);
    const color = `var(--mantine-color-${row === column ? 'teal' : 'red'}-6)`;
    return count > 0 ? `color-mix(in srgb, ${color} ${8 + 32 * share}%, transparent)` : undefined;
  };
  return (
    <Box role="group" aria-label="Confusion matrix" tabIndex={0} style={{ overflowX: 'auto' }}>
      <Table horizontalSpacing="sm" w="auto" withRowBorders={false}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th {...heading} ta="left">
              Labelled
            </Table.Th>
            {labels.map((label) => (
              <Table.Th key={label} {...heading} scope="col">
                Called {label}
              </Table.Th>
            ))}
            {['Recall', 'Precision', 'F1'].map((name) => (
              <Table.Th key={name} {...heading} scope="col">
                {name}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {labels.map((label, row) => {
            const measures = classes.find((one) => one.label === label);
            return (
              <Table.Tr key={label}>
                <Table.Th scope="row" fw={500}>
                  {label}
                </Table.Th>
                {counts[row].map((count, column) => (
                  <Table.Td
                    key={column}
                    ta="right"
                    py="sm"
                    style={{ background: shade(row, column) }}
                  >
                    {formatCount(count)}
                  </Table.Td>
                ))}
                {(['recall', 'precision', 'f1'] as const).map((name) => (
                  <Table.Td key={name} ta="right">
                    {formatShare(measures?.[name] ?? null)}
                  </Table.Td>
                ))}
              </Table.Tr>
            );
          })}
        </Table.Tbody>
      </Table>
    </Box>
  );
}
