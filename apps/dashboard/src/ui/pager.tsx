import { ActionIcon, Group, Text } from '@mantine/core';
import { IconChevronLeft, IconChevronRight } from '@tabler/icons-react';
import { formatCount } from './format.js';

interface Props {
  /** What is listed, in the plural. */
  things: string;
  total: number;
  size: number;
  offset: number;
  onChange: (offset: number) => void;
}

/** Pages through a list whose length is known. */
export function Pager({ things, total, size, offset, onChange }: Props) {
  if (offset === 0 && total <= size) return null;
  const end = Math.min(offset + size, total);
  return (
    <Group justify="space-between" px="md" py="xs" wrap="nowrap">
      <Text size="xs" c="dimmed">
        {offset < total ? `${formatCount(offset + 1)} to ${formatCount(end)}` : 'Past the last'} of{' '}
        {formatCount(total)}
      </Text>
      <ActionIcon.Group>
        <ActionIcon
          variant="default"
          aria-label={`Previous ${things}`}
          disabled={offset === 0}
          onClick={() => onChange(Math.max(Math.min(offset, total) - size, 0))}
        >
          <IconChevronLeft size={16} />
        </ActionIcon>
        <ActionIcon
          variant="default"
          aria-label={`Next ${things}`}
          disabled={end >= total}
          onClick={() => onChange(end)}
        >
          <IconChevronRight size={16} />
        </ActionIcon>
      </ActionIcon.Group>
    </Group>
  );
}
