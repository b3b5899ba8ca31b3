import { Button, Group } from '@mantine/core';

interface Props {
  /** The page on screen, newest first. */
  items: { id: number }[];
  size: number;
  before?: number;
  onChange: (before?: number) => void;
}

/** Pages through a list that the server cuts by id. */
export function Older({ items, size, before, onChange }: Props) {
  const oldest = items[size - 1];
  if (!before && !oldest) return null;
  return (
    <Group justify="center" gap="xs" p="sm">
      <Button variant="default" size="xs" disabled={!before} onClick={() => onChange()}>
        Newest
      </Button>
      <Button variant="default" size="xs" disabled={!oldest} onClick={() => onChange(oldest.id)}>
        Older
      </Button>
    </Group>
  );
}
