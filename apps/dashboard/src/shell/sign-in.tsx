import { Anchor, Button, Code, Paper, PasswordInput, Stack, Text, TextInput } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useLocation, useNavigate } from '@tanstack/react-router';
import { useEffect, useRef, useState } from 'react';
import type { SignIn as Proof } from '#domain';
import { call } from '../api/client.js';
import { queryClient } from '../api/queries.js';
import { ErrorNote } from '../ui/error-note.js';
import { Brand } from './brand.js';

export function SignIn() {
  useDocumentTitle('Sign in · Stillwell');
  const navigate = useNavigate();
  const { pathname, hash } = useLocation();
  const [byToken, setByToken] = useState(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: Proof) => call('post', '/api/v1/sessions', { body }),
    onSuccess: async () => {
      // Nothing that the last person saw may be shown to this one.
      await queryClient.resetQueries();
      if (pathname === '/sign-in') await navigate({ to: '/', replace: true });
    },
  });

  // A link works once, and React may run an effect twice.
  const tried = useRef('');
  const code = pathname === '/sign-in' ? hash : '';
  useEffect(() => {
    if (code && code !== tried.current) mutate({ code: (tried.current = code) });
  }, [code, mutate]);

  return (
    <Paper withBorder p="xl" w="100%" maw={380}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          mutate(Object.fromEntries(new FormData(event.currentTarget)));
        }}
      >
        <Stack>
          <Brand heading />
          {byToken ? (
            <PasswordInput key="token" name="token" label="Token" required withAsterisk={false} />
          ) : (
            <>
              <TextInput
                name="name"
                label="Name"
                autoComplete="username"
                autoCapitalize="none"
                required
                withAsterisk={false}
              />
              <PasswordInput
                name="password"
                label="Password"
                autoComplete="current-password"
                required
                withAsterisk={false}
              />
            </>
          )}
          <ErrorNote error={error} />
          <Button type="submit" loading={isPending}>
            Sign in
          </Button>
          <Anchor component="button" type="button" size="sm" onClick={() => setByToken(!byToken)}>
            {byToken ? 'Use a name and password' : 'Use a token'}
          </Anchor>
          <Text size="sm" c="dimmed">
            No password? On the server, <Code>stillwell dashboard</Code> prints a link that signs
            you in.
          </Text>
        </Stack>
      </form>
    </Paper>
  );
}
