import { Button, Text } from '@mantine/core';
import type { Silence } from '#domain';
import { describeFilter, describeHours } from '#domain/light';
import { api, call, withId } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { Section } from '../../ui/page.js';
import { Time } from '../../ui/time.js';

export function Period({ from, to, recurring, alertIds }: Silence) {
  return (
    <>
      <Time at={from} /> to{' '}
      {to !== null ? <Time at={to} /> : alertIds ? 'the end of the alert' : 'further notice'}
      {recurring && `, ${describeHours(recurring)} ${recurring.timezone}`}
    </>
  );
}

/** Shown only while there are any, as they explain why someone was not told. */
export function Silences() {
  const mayOperate = useMay('operate');
  const { data } = api.useQuery('get', '/api/v1/silences', {}, { refetchInterval: 10_000 });
  const end = useAction((id: number) => call('delete', '/api/v1/silences/{id}', withId(id)), {
    done: 'The silence is over.',
  });
  if (!data?.silences.length) return null;
  const columns: Column<Silence>[] = [
    {
      title: 'Covers',
      cell: ({ match, alertIds, visit, comment }) => (
        <>
          {visit && 'Site visit: '}
          {alertIds ? `Alert ${alertIds.join(', ')}` : describeFilter(match)}
          <Text size="xs" c="dimmed">
            {comment}
          </Text>
        </>
      ),
    },
    { title: 'When', cell: (silence) => <Period {...silence} /> },
    { title: 'By', cell: ({ author }) => author, isMinor: true },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ id }) =>
        mayOperate && (
          <Button variant="default" size="xs" onClick={() => end.mutate(id)}>
            End
          </Button>
        ),
    },
  ];
  return (
    <Section title="Silences" about="What they cover is recorded, but nobody is told." flush>
      <DataTable
        label="Silences"
        columns={columns}
        rows={data.silences}
        keyOf={({ id }) => id}
        empty={null}
      />
    </Section>
  );
}
