import { Button, Group, Modal } from '@mantine/core';
import { useBlocker } from '@tanstack/react-router';

/** While rendered, asks before the page is left. A change of view on the same page passes. */
export function UnsavedGuard() {
  const { status, proceed, reset } = useBlocker({
    shouldBlockFn: ({ current, next }) => current.pathname !== next.pathname,
    withResolver: true,
  });
  if (status === 'idle') return null;
  return (
    <Modal opened onClose={reset} title="Leave without saving?">
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={reset} data-autofocus>
          Keep editing
        </Button>
        <Button color="red" onClick={proceed}>
          Discard the changes
        </Button>
      </Group>
    </Modal>
  );
}
