import { Alert, Stack } from '@mantine/core';
import { WORKER_SERVICES, messageOf } from '#domain/light';
import { api } from '../api/client.js';
import { TextLink } from '../ui/links.js';
import { usePerson } from './session.js';

/** A calm page must not be mistaken for a calm river when Stillwell itself is in trouble. */
export function Banners() {
  const { account } = usePerson();
  const { data, error } = api.useQuery('get', '/api/v1/status', {}, { refetchInterval: 5000 });
  const missing = data ? WORKER_SERVICES.filter((name) => !data.services[name]) : [];
  const trouble = error
    ? `${messageOf(error)} This page may be out of date, and will catch up by itself.`
    : missing.length > 0 && `Not running: ${missing.join(', ')}. Work waits until that is mended.`;
  const needsPassword = account?.hasPassword === false;
  if (!trouble && !needsPassword) return null;
  return (
    <Stack gap="xs" mb="md">
      {trouble && (
        <Alert color="orange" py="xs">
          {trouble}
        </Alert>
      )}
      {needsPassword && (
        <Alert role="note" py="xs">
          You are signed in as {account.name}, with no password.{' '}
          <TextLink to="/settings" search={{ tab: 'account' }} underline="always" c="inherit">
            Set one
          </TextLink>{' '}
          to sign in without a link.
        </Alert>
      )}
    </Stack>
  );
}
