import { Button, Group, Modal, type ModalProps, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { ErrorNote } from './error-note.js';

interface Props<Result> {
  title: string;
  /** The button's words. */
  submit: string;
  /** Gets the named fields' values. A refusal is shown in the dialog, which stays open. */
  act: (fields: Record<string, string | undefined>) => Promise<Result>;
  done?: string;
  onDone?: (result: Result) => void;
  onClose: () => void;
  isDangerous?: boolean;
  size?: ModalProps['size'];
  children?: ReactNode;
}

/** A form or a confirmation. It is open for as long as it is rendered. */
export function FormDialog<Result>(props: Props<Result>) {
  const { title, submit, act, done, onDone, onClose, isDangerous, size, children } = props;
  const action = useAction(act, {
    done,
    isErrorShown: true,
    onDone(result) {
      onClose();
      onDone?.(result);
    },
  });
  return (
    <Modal opened onClose={onClose} title={title} size={size}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          const filled = [...new FormData(event.currentTarget)].filter(([, value]) => value !== '');
          action.mutate(Object.fromEntries(filled) as Record<string, string>);
        }}
      >
        <Stack>
          {children}
          <ErrorNote error={action.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button
              type="submit"
              color={isDangerous ? 'red' : undefined}
              loading={action.isPending}
            >
              {submit}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
