import { createContext, use } from 'react';
import type { CurrentSession, Scope } from '#domain';

export type Person = NonNullable<CurrentSession['caller']>;

export const PersonContext = createContext<Person | null>(null);

/** Whoever is signed in. `account` is null for someone who came in with a token. */
export const usePerson = () => use(PersonContext)!;

export function useMay(scope: Scope): boolean {
  const { scopes } = usePerson();
  return scopes.includes(scope) || scopes.includes('admin');
}
