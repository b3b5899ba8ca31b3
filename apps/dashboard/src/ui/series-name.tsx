import { Text } from '@mantine/core';
import type { SeriesName as Name } from '#domain/light';
import { formatTags } from './format.js';

export function SeriesName({ metric, tags }: Name) {
  // Each part is isolated, so that right-to-left text cannot reorder what stands beside it.
  return (
    <span style={{ overflowWrap: 'anywhere' }}>
      <Text component="bdi" inherit fw={550}>
        {metric}
      </Text>{' '}
      <Text component="bdi" inherit c="dimmed">
        {formatTags(tags)}
      </Text>
    </span>
  );
}
