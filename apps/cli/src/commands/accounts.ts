import type { Command } from 'commander';
import type { Account, Session, Weekly } from '#domain';
import { describeHours } from '#domain/light';
import { Client } from '../client.js';
import { findServer, readLogins, saveLogin } from '../data-dir.js';
import { hours } from '../filter-options.js';
import { type CommonOptions, commaList, command, wholeNumber } from '../options.js';
import { note, printable, show } from '../output.js';
import { askPasswords } from '../passwords.js';
import { firstSignInLink, signInLink } from '../sign-in-link.js';
import { deleteCommand, resource } from './resource.js';

interface Options extends CommonOptions {
  role?: string;
  timezone?: string;
  /** False after --no-quiet-hours. */
  quietHours?: Weekly | false;
  quietDays?: string[];
  except?: string[];
  password?: boolean;
}

function quietHoursOf({ quietHours }: Account): string | undefined {
  if (!quietHours) return undefined;
  return (
    describeHours(quietHours) +
    (quietHours.except.length > 0 ? `, except ${quietHours.except.join(' and ')}` : '')
  );
}

function describe(account: Account): string {
  const { name, role, timezone } = account;
  return printable(
    `${name}, ${role}. Time zone: ${timezone ?? 'none'}. Quiet hours: ${quietHoursOf(account) ?? 'none'}.`,
  );
}

function withPreferences(to: Command): Command {
  return to
    .option('--timezone <zone>', 'for quiet hours, and the times in messages')
    .option('--quiet-hours <from-to>', 'hold messages back, such as 22:00-07:00', hours)
    .option('--quiet-days <a,b>', 'only hours that begin on these days, such as sat,sun', commaList)
    .option(
      '--except <a,b>',
      'the severities sent all the same, or none (default: critical)',
      commaList,
    )
    .option('--no-quiet-hours', 'remove them')
    .option('--password', 'change it: asks, or reads standard input');
}

function preferencesOf({ timezone, quietHours, quietDays: days, except }: Options) {
  if (!quietHours && (days || except))
    throw new Error('--quiet-days and --except go with --quiet-hours');
  const passed = except?.filter((severity) => severity !== 'none');
  return {
    timezone,
    quietHours: quietHours === false ? null : quietHours && { ...quietHours, days, except: passed },
  };
}

async function logIn(name: string, options: CommonOptions): Promise<void> {
  const [password] = await askPasswords('Password');
  const session = await new Client(options).post<Session>('sessions', { name, password });
  saveLogin(findServer(options.data).url, session.token);
  show(options, session, ({ account }) => `Signed in as ${describe(account!)}`);
  if (process.env.STILLWELL_TOKEN)
    note('STILLWELL_TOKEN is set, and comes first. Unset it to act as yourself.');
}

async function printLink(name: string | undefined, options: CommonOptions & { first?: boolean }) {
  const client = new Client(options);
  const link = await (options.first ? firstSignInLink(client) : signInLink(client, name));
  show(options, link ?? {}, () => link?.url ?? 'There is an admin account already.');
}

async function logOut(options: CommonOptions): Promise<void> {
  const { url } = findServer(options.data);
  const token = readLogins()[url];
  if (!token) throw new Error(`you are not signed in to ${url}`);
  // Forgotten first, so that a session that has expired can be left too.
  saveLogin(url, undefined);
  await new Client(options)
    .call('DELETE', 'sessions/current', { headers: { authorization: `Bearer ${token}` } })
    .catch((error: Error) => note(`the server did not end the session: ${error.message}`));
  show(options, {}, () => 'Signed out.');
}

/** The first admin comes in by a link, and has no current password. */
async function newPassword(client: Client) {
  const { hasPassword } = await client.get<Account>('me');
  if (!hasPassword) return { password: (await askPasswords('New password'))[0] };
  const [currentPassword, password] = await askPasswords('Current password', 'New password');
  return { currentPassword, password };
}

async function me(options: Options): Promise<void> {
  const client = new Client(options);
  const body = { ...preferencesOf(options), ...(options.password && (await newPassword(client))) };
  const isChange = Object.values(body).some((value) => value !== undefined);
  show(
    options,
    await (isChange ? client.call<Account>('PATCH', 'me', { body }) : client.get<Account>('me')),
    describe,
  );
}

export function addAccountCommands(program: Command): void {
  command(
    program,
    'login <name>',
    'sign in: asks for the password, or reads standard input',
  ).action(logIn);
  command(program, 'dashboard [name]', 'print a link that signs in to the dashboard once')
    .option('--first', 'only if there is no admin account yet')
    .action(printLink);
  command(program, 'logout', 'sign out').action(logOut);
  withPreferences(
    command(program, 'me', 'show or change your time zone, quiet hours and password'),
  ).action(me);

  const { group } = resource<Account>(program, 'accounts', "manage people's accounts", {
    id: (account) => account.id,
    name: (account) => account.name,
    role: (account) => account.role,
    'time zone': (account) => account.timezone,
    'quiet hours': quietHoursOf,
  });
  command(group, 'add <name>', 'create an account, and print its password this once')
    .requiredOption('--role <role>', 'viewer, operator or admin')
    .option('--timezone <zone>', 'for quiet hours, and the times in messages')
    .action(async (name: string, options: Options) => {
      const { role, timezone } = options;
      const account = await new Client(options).post<Account>('accounts', { name, role, timezone });
      show(
        options,
        account,
        ({ id, password }) => `Account ${id} is ready. Its password, shown only now: ${password}`,
      );
    });
  withPreferences(command(group, 'edit', 'change an account'))
    .argument('<id>', 'as the list shows it', wholeNumber)
    .option('--role <role>', 'viewer, operator or admin')
    .action(async (id: number, options: Options) => {
      const [password] = options.password ? await askPasswords('New password') : [];
      const body = { ...preferencesOf(options), role: options.role, password };
      show(
        options,
        await new Client(options).call<Account>('PATCH', `accounts/${id}`, { body }),
        describe,
      );
    });
  deleteCommand(group, 'delete an account, with its subscriptions');
}
