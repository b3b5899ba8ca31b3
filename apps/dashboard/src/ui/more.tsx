import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';

/** Fields that few people need. They stay in their form while folded away. */
export function More({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details>
      <Text component="summary" size="sm" fw={500} py={2} style={{ cursor: 'pointer' }}>
        {title}
      </Text>
      <Stack gap="sm" mt="xs">
        {children}
      </Stack>
    </details>
  );
}
