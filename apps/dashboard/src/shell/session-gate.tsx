import { Center, Loader } from '@mantine/core';
import { useLocation } from '@tanstack/react-router';
import { type ReactNode, useEffect } from 'react';
import { api } from '../api/client.js';
import { Loaded } from '../ui/loaded.js';
import { PersonContext } from './session.js';
import { SignIn } from './sign-in.js';

/** Shows the sign-in form in place of any page, so that a link's URL outlasts signing in. */
export function SessionGate({ children }: { children: ReactNode }) {
  const isSignInPage = useLocation({ select: ({ pathname }) => pathname === '/sign-in' });
  // Asking regularly also tells every page when the server goes away and comes back.
  const session = api.useQuery('get', '/api/v1/sessions/current', {}, { refetchInterval: 5000 });
  const person = isSignInPage ? null : session.data?.caller;
  const isSignedIn = Boolean(person);
  useEffect(() => {
    if (isSignedIn) void import('./telemetry.js').then(({ startTelemetry }) => startTelemetry());
  }, [isSignedIn]);

  if (person) return <PersonContext value={person}>{children}</PersonContext>;
  return (
    <Center component="main" mih="100dvh" p="md">
      <Loaded query={session} placeholder={<Loader aria-hidden />}>
        {() => <SignIn />}
      </Loaded>
    </Center>
  );
}
