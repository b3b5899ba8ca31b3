import { Alert, Button } from '@mantine/core';
import { messageOf } from '#domain/light';

export function ErrorNote({ error, retry }: { error: unknown; retry?: () => unknown }) {
  if (!error) return null;
  return (
    <Alert color="red" py="sm" style={{ whiteSpace: 'pre-line' }}>
      <div>{messageOf(error)}</div>
      {retry && (
        <Button variant="default" size="xs" mt="xs" onClick={() => void retry()}>
          Try again
        </Button>
      )}
    </Alert>
  );
}
