import { ActionIcon, Menu, Text } from '@mantine/core';
import { IconDots } from '@tabler/icons-react';
import { type ReactNode, useRef, useState } from 'react';
import { FormDialog } from './form-dialog.js';

export interface RowAction {
  label: string;
  run?: () => void;
  dialog?: (close: () => void) => ReactNode;
  isDangerous?: boolean;
}

/** An action that cannot be undone, and so asks first. */
export const dangerous = (
  label: string,
  name: string,
  consequence: string,
  act: () => Promise<unknown>,
): RowAction => ({
  label,
  isDangerous: true,
  dialog: (close) => (
    <FormDialog title={`${label} ${name}?`} submit={label} isDangerous act={act} onClose={close}>
      <Text size="sm">{consequence}</Text>
    </FormDialog>
  ),
});

/** What can be done with one thing, behind a button that is named after it. */
export function RowMenu({ name, actions }: { name: string; actions: (RowAction | false)[] }) {
  const [opened, setOpened] = useState<string>();
  const button = useRef<HTMLButtonElement>(null);
  const offered = actions.filter((action) => action !== false);
  const close = () => {
    setOpened(undefined);
    button.current?.focus();
  };
  return (
    <>
      <Menu position="bottom-end" returnFocus={opened === undefined}>
        <Menu.Target>
          <ActionIcon ref={button} variant="subtle" color="gray" aria-label={`Actions for ${name}`}>
            <IconDots size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {offered.map(({ label, run, isDangerous }) => (
            <Menu.Item
              key={label}
              c={isDangerous ? 'var(--mantine-color-error)' : undefined}
              onClick={run ?? (() => setOpened(label))}
            >
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {offered.find(({ label }) => label === opened)?.dialog?.(close)}
    </>
  );
}
