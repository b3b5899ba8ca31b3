// Postgres's own programs do the copying, so a backup is also an ordinary pg_dump archive.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { findPostgres } from '../up/programs.js';

type Tool = 'pg_dump' | 'pg_restore' | 'psql';

export class PostgresTools {
  private readonly directory: string;
  private readonly env: NodeJS.ProcessEnv;
  /** The argument that names the database. */
  readonly database: string;

  /** Tools of another major version refuse the server, or write what it cannot read back. */
  constructor(databaseUrl: string, major: number) {
    const directory = findPostgres(major, 'pg_dump');
    if (!directory) {
      throw new Error(
        `pg_dump ${major} is not installed. Install the client programs of Postgres ${major} ` +
          `(on Debian, postgresql-client-${major}).`,
      );
    }
    this.directory = directory;

    // Other users can read a command line, but not an environment.
    const url = new URL(databaseUrl);
    const password = url.searchParams.get('password') ?? decodeURIComponent(url.password);
    this.env = { ...process.env, ...(password && { PGPASSWORD: password }) };
    url.password = '';
    // The rest are Node's spellings, which libpq refuses.
    const parameters = url.search
      .slice(1)
      .split('&')
      .filter((parameter) => !/^(password|uselibpqcompat)=/.test(parameter));
    url.search = parameters.join('&').replace('sslmode=no-verify', 'sslmode=require');
    this.database = `--dbname=${url.href}`;
  }

  /** `failure` resolves once the tool has ended, with its complaint if it had one. */
  start(tool: Tool, args: string[], input: 'pipe' | 'ignore', output: 'pipe' | 'ignore') {
    const child = spawn(join(this.directory, tool), args, {
      env: this.env,
      stdio: [input, output, 'pipe'],
    });
    // An early end shows in the exit code.
    child.stdin?.on('error', () => {});
    const failure = Promise.all([text(child.stderr!), once(child, 'close')]).then(([errors]) =>
      child.exitCode === 0
        ? undefined
        : (/(?:ERROR|error): +(.*)/.exec(errors)?.[1] ?? `${tool} was interrupted`),
    );
    return { child, failure };
  }
}
