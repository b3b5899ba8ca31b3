// Mantine's anchor and button as the router's links, with their targets type-checked.
import { Anchor, type AnchorProps, Button, type ButtonProps } from '@mantine/core';
import { createLink } from '@tanstack/react-router';
import type { Ref } from 'react';

type WithRef = { ref?: Ref<HTMLAnchorElement> };

export const TextLink = createLink((props: AnchorProps & WithRef) => <Anchor inherit {...props} />);

export const ButtonLink = createLink((props: ButtonProps & WithRef) => (
  <Button component="a" {...props} />
));
