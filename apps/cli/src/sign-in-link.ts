import type { Account, SignInLink } from '#domain';
import type { Client } from './client.js';

export const signInLink = (client: Client, name?: string) =>
  client.post<SignInLink>('sign-in-links', { name });

/** Undefined once there is an admin account, so that later starts print no way in. */
export async function firstSignInLink(client: Client): Promise<SignInLink | undefined> {
  const { accounts } = await client.get<{ accounts: Account[] }>('accounts');
  return accounts.some(({ role }) => role === 'admin') ? undefined : signInLink(client);
}
