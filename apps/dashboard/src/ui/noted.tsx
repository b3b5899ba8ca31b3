import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  note: ReactNode;
  isError?: boolean;
  children: ReactNode;
}

/** A table cell with a smaller line under it. */
export function Noted({ note, isError, children }: Props) {
  return (
    <div style={{ overflowWrap: 'anywhere', minWidth: 90 }}>
      <div>{children}</div>
      <Text
        component="div"
        size="xs"
        c={isError ? 'var(--mantine-color-error)' : 'dimmed'}
        lineClamp={3}
      >
        {note}
      </Text>
    </div>
  );
}
