import { Badge, Box, Group, Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { Alert } from '#domain';
import { AlertBadge } from './alert-badge.js';
import { capitalised, formatValue } from './format.js';
import { SeriesName } from './series-name.js';
import { Ago } from './time.js';

/** `Above 25, reached 310`. A silence or a class of fault has no telling value. */
export function describeBreach({
  condition,
  value,
  class: fault,
  approaching,
  check,
  endedAt,
}: Alert): string {
  if (condition === 'silent' || fault || approaching || check) return capitalised(condition);
  // The value is stored only when the alert changes, so an open one may since have passed it.
  const further = endedAt === null ? ' or beyond' : '';
  return capitalised(`${condition}, reached ${formatValue(value)}${further}`);
}

function AlertRow({ alert }: { alert: Alert }) {
  const { id, rule, reasons, severity, state, acknowledged, startedAt } = alert;
  return (
    <Link to="/alerts/$id" params={{ id }} className="row-link">
      <Group gap="xs" justify="space-between" align="baseline" wrap="nowrap">
        <Text size="sm" miw={0} lineClamp={2}>
          <SeriesName {...alert} />
        </Text>
        <Text size="xs" c="dimmed" flex="none">
          <Ago at={startedAt} />
        </Text>
      </Group>
      <Group gap={6} mt={4}>
        <AlertBadge alert={alert} />
        {severity === 'critical' && state === 'firing' && (
          <Badge color="red" variant="filled">
            Critical
          </Badge>
        )}
        {acknowledged && <Badge color="teal">Acknowledged</Badge>}
        {state === 'resolved' && <Badge variant="default">Over</Badge>}
        <Text size="sm" miw={0}>
          {describeBreach(alert)}
          <Text span inherit c="dimmed">
            {' '}
            · {rule}
          </Text>
        </Text>
      </Group>
      <Text size="xs" c="dimmed" mt={4} lineClamp={2}>
        {capitalised(reasons[0] ?? '')}
      </Text>
    </Link>
  );
}

export function AlertList({ alerts }: { alerts: Alert[] }) {
  return (
    <Box component="ul" m={0} p={0} style={{ listStyle: 'none' }}>
      {alerts.map((alert) => (
        <li key={alert.id}>
          <AlertRow alert={alert} />
        </li>
      ))}
    </Box>
  );
}
