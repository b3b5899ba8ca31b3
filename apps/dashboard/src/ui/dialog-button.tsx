import { Button, type ButtonProps } from '@mantine/core';
import { useDisclosure, useFocusReturn } from '@mantine/hooks';
import type { ReactNode } from 'react';

interface Props extends ButtonProps {
  'aria-label'?: string;
  dialog: (close: () => void) => ReactNode;
}

/** A button that opens a dialog, and gets the focus back afterwards. */
export function DialogButton({ dialog, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure();
  useFocusReturn({ opened });
  return (
    <>
      <Button variant="default" {...button} onClick={open} />
      {opened && dialog(close)}
    </>
  );
}
