import { Button, Modal, Stack, Text } from '@mantine/core';
import { Copyable } from '../../ui/copyable.js';

export interface Secret {
  title: string;
  about: string;
  text: string;
}

/** Shows what the server says only once, so a stray click does not close it. */
export function SecretDialog({ secret, onClose }: { secret?: Secret; onClose: () => void }) {
  if (!secret) return null;
  const { title, about, text } = secret;
  return (
    <Modal opened title={title} size="lg" closeOnClickOutside={false} onClose={onClose}>
      <Stack>
        <Text size="sm">{about}</Text>
        <Copyable text={text} label={title} />
        <Button ml="auto" onClick={onClose}>
          Done
        </Button>
      </Stack>
    </Modal>
  );
}
