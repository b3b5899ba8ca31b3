import { Grid, Group, Progress, Stack, Text } from '@mantine/core';
import type { BacktestSummary } from '#domain';
import { formatDuration } from '#domain/light';
import { counted, formatCount } from '../../ui/format.js';

const describeDelay = (ms: number | null) =>
  ms === null ? '' : ms === 0 ? ', at once' : `, after ${formatDuration(ms)} on average`;

/** What the rule sent and held, beside what two plain thresholds would have sent. */
export function Comparison({ summary }: { summary: BacktestSummary }) {
  const { rule } = summary;
  const counts = [
    ['Sent', rule.sent],
    ['Held', rule.held],
    ['Sensor faults', rule.sensorFaults],
  ] as const;
  const strategies = [
    ['This rule', rule],
    ['A plain threshold', summary.plainThreshold],
    ['Waiting one reading', summary.for],
  ] as const;
  const most = Math.max(1, ...strategies.map(([, { sent }]) => sent));
  return (
    <Grid align="center">
      <Grid.Col span={{ base: 12, lg: 4.5 }}>
        <Group gap="xl" wrap="nowrap">
          {counts.map(([label, count]) => (
            <div key={label} role="group" aria-label={label}>
              <Text fz={32} fw={600} lh={1.25}>
                {formatCount(count)}
              </Text>
              <Text size="sm" c="dimmed">
                {label}
              </Text>
            </div>
          ))}
        </Group>
      </Grid.Col>
      <Grid.Col span={{ base: 12, lg: 7.5 }}>
        <Stack gap="xs">
          {strategies.map(([label, { sent, meanDelayMs }], i) => (
            <div key={label} role="group" aria-label={label}>
              <Group justify="space-between" gap={0} fz="sm">
                <span>{label}</span>
                <Text span inherit c="dimmed">
                  {counted(sent, 'event')}
                  {describeDelay(meanDelayMs)}
                </Text>
              </Group>
              <Progress
                aria-hidden
                mt={2}
                value={(100 * sent) / most}
                color={i === 0 ? undefined : 'gray.6'}
              />
            </div>
          ))}
        </Stack>
      </Grid.Col>
    </Grid>
  );
}
