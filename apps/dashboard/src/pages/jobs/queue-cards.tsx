import { Alert, Badge, Group, Paper, SimpleGrid, Text } from '@mantine/core';
import type { QueueName } from '#domain';
import { SECOND, formatDuration } from '#domain/light';
import { api } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { counted, formatCount } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';

const TITLES: Record<QueueName, string> = {
  pack: 'Packing',
  map: 'Map',
  reduce: 'Reduce',
};

interface Props {
  title: string;
  workers: number;
  lagMs: number;
  counts?: Record<string, number>;
}

function Card({ title, workers, lagMs, counts = {} }: Props) {
  const figures = [
    ...Object.entries(counts).map(([label, count]) => [label, formatCount(count)]),
    ['Lag', lagMs < SECOND ? '0 s' : formatDuration(lagMs)],
  ];
  return (
    <Paper withBorder p="sm" role="group" aria-label={title}>
      <Group justify="space-between" gap={4}>
        <Text size="sm" fw={500}>
          {title}
        </Text>
        <Badge color={workers > 0 ? 'teal' : 'red'}>
          {workers > 0 ? counted(workers, 'worker') : 'No worker'}
        </Badge>
      </Group>
      <Group mt="xs" gap="md" style={{ rowGap: 4 }}>
        {figures.map(([label, figure]) => (
          <div key={label}>
            <Text fz={{ base: 'md', sm: 'xl' }} fw={600} lh={1.25}>
              {figure}
            </Text>
            <Text size="xs" c="dimmed">
              {label}
            </Text>
          </div>
        ))}
      </Group>
    </Paper>
  );
}

export function QueueCards() {
  return (
    <Loaded query={api.useQuery('get', '/api/v1/queues', {}, LIVE)} height={100}>
      {({ queues, services, alertingLagMs }) => (
        <>
          {!queues && (
            <Alert color="red">
              Redis cannot be reached. Readings are still stored and alerts still sent, and runs
              will carry on once it is back.
            </Alert>
          )}
          <SimpleGrid cols={{ base: 2, lg: 4 }} spacing={{ base: 'xs', sm: 'md' }}>
            {queues?.map(({ name, waiting, active, ...rest }) => (
              <Card
                key={name}
                title={TITLES[name]}
                counts={{ Waiting: waiting, Active: active }}
                {...rest}
              />
            ))}
            <Card title="Alerts" workers={services.alerts} lagMs={alertingLagMs} />
          </SimpleGrid>
        </>
      )}
    </Loaded>
  );
}
