import { Paper, Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { formatCount } from '../../ui/format.js';
import type { AlertsSearch } from '../alerts/routes.js';

interface Props {
  title: string;
  count: number;
  /** Only a count above zero is coloured. */
  color: string;
  search: AlertsSearch;
  children: ReactNode;
}

export function Tile({ title, count, color, search, children }: Props) {
  return (
    <Paper
      withBorder
      p="md"
      c="inherit"
      td="none"
      renderRoot={(props) => <Link to="/alerts" search={search} {...props} />}
    >
      <Text size="sm" fw={500}>
        {title}
      </Text>
      <Text
        fz={32}
        fw={600}
        lh={1.25}
        c={
          count > 0
            ? `light-dark(var(--mantine-color-${color}-9), var(--mantine-color-${color}-4))`
            : 'dimmed'
        }
      >
        {formatCount(count)}
      </Text>
      <Text size="xs" c="dimmed">
        {children}
      </Text>
    </Paper>
  );
}
