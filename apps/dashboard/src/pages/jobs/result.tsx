import { Button, Stack, Table } from '@mantine/core';
import type { Run } from '#domain';
import { send } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { Copyable } from '../../ui/copyable.js';
import { capitalised, formatValue } from '../../ui/format.js';
import { ButtonLink } from '../../ui/links.js';
import { More } from '../../ui/more.js';
import { Section } from '../../ui/page.js';

/** CSV is asked for by a header, which a plain link cannot send. */
async function download({ id, kind }: Run): Promise<void> {
  const rows = await send<Blob>('get', `/api/v1/runs/${id}/rows`, {
    headers: { accept: 'text/csv' },
    parseAs: 'blob',
  });
  const href = URL.createObjectURL(rows);
  Object.assign(document.createElement('a'), { href, download: `${kind}-${id}.csv` }).click();
  URL.revokeObjectURL(href);
}

/** `findingCount` as `Finding count`. */
const labelOf = (key: string) =>
  capitalised(key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));

export function Result({ run }: { run: Run }) {
  const save = useAction(() => download(run));
  const figures = Object.entries(run.summary ?? {}).flatMap(([key, value]) =>
    typeof value === 'number'
      ? [[key, formatValue(value)]]
      : typeof value === 'string'
        ? [[key, value]]
        : [],
  );
  return (
    <Section
      title="Result"
      actions={
        <>
          {run.kind === 'rank' && (
            <ButtonLink to="/review" search={{ run: run.id }} size="xs">
              Review
            </ButtonLink>
          )}
          {run.kind === 'classify' && run.request.rows !== false && (
            <ButtonLink to="/models" search={{ run: run.id }} size="xs">
              See the states
            </ButtonLink>
          )}
          <Button
            variant="default"
            size="xs"
            loading={save.isPending}
            onClick={() => save.mutate()}
          >
            Download the rows
          </Button>
        </>
      }
    >
      <Stack gap="xs">
        <Table horizontalSpacing={0} verticalSpacing={4}>
          <Table.Tbody>
            {figures.map(([key, text]) => (
              <Table.Tr key={key}>
                <Table.Th scope="row" fw={400} c="dimmed">
                  {labelOf(key)}
                </Table.Th>
                <Table.Td ta="right">{text}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
        <More title="The whole summary">
          <Copyable text={JSON.stringify(run.summary, null, 2)} label="The summary" />
        </More>
      </Stack>
    </Section>
  );
}
