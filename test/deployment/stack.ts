// Runs Compose's commands, with its environments, as plain processes. Only addresses and paths change.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { findPostgres, findRedis } from '../../apps/cli/src/up/programs.js';
import { until } from '../support/api.js';
import { shell, userEnvironment } from './checkout.js';
import { type Image, USER, editEntrypoint, within } from './image.js';

export interface Service {
  build?: unknown;
  command: string | string[];
  environment?: Record<string, string | number>;
  healthcheck?: { test: string | string[] };
}

/** What the official images' entrypoints do before their commands. */
const PREPARATIONS = {
  postgres: `initdb -A scram-sha-256 -U "$POSTGRES_USER" --pwfile "$POSTGRES_PASSWORD_FILE" $POSTGRES_INITDB_ARGS
    echo "unix_socket_directories = ''" >> "$PGDATA/postgresql.conf"
    echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres`,
  redis: `ln -s '${findRedis()}' redis-server`,
};

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
/** `config` prints a literal dollar sign as it is written, doubled. */
const scriptOf = (command: string | string[]) =>
  (Array.isArray(command) ? command.map(quote).join(' ') : command).replaceAll('$$', '$');

export class Stack {
  private readonly started: { name: string; child: ChildProcess; closed: Promise<unknown> }[] = [];
  readonly logs: Record<string, string> = {};

  private constructor(
    private readonly image: Image,
    private readonly services: Record<string, Service>,
    private readonly ports: { postgres: number; redis: number },
  ) {}

  static async create(image: Image, services: Record<string, Service>): Promise<Stack> {
    const ports = { postgres: await freePort(), redis: await freePort() };
    editEntrypoint(image, (text) =>
      text.replace(/@(postgres|redis)\b/g, (_, name) => `@127.0.0.1:${ports[name]}`),
    );
    return new Stack(image, services, ports);
  }

  /** As `docker compose run NAME ARGS`, for a service of our image. */
  run(name: string, args = scriptOf(this.services[name].command)): Promise<string> {
    return shell(`${scriptOf(this.image.entrypoint)} ${args}`, this.container(name));
  }

  /** Starts one more of each, and waits for their health checks. */
  async up(...names: string[]): Promise<void> {
    await Promise.all(names.map((name) => this.start(name)));
  }

  /** Stops those named, or all, the latest first. */
  async stop(...names: string[]): Promise<void> {
    for (const { name, child, closed } of this.started.toReversed()) {
      if (names.length > 0 && !names.includes(name)) continue;
      child.kill(name === 'postgres' ? 'SIGINT' : 'SIGTERM');
      await closed;
    }
  }

  private async start(name: string): Promise<void> {
    const { build, command, healthcheck } = this.services[name];
    const options = this.container(name);
    const local = (script: string) =>
      within(this.image.root, script.replaceAll('/tmp/alive', join(options.cwd, 'alive')))
        .replace('redis-cli', `$& -p ${this.ports.redis}`)
        .replace(/redis-server .*/, `$& --bind 127.0.0.1 --port ${this.ports.redis}`);

    if (name in PREPARATIONS) await shell(PREPARATIONS[name], options);
    const script = `exec ${build ? scriptOf(this.image.entrypoint) : ''} ${scriptOf(command)}`;
    const child = spawn('sh', ['-c', local(script)], options);
    this.started.push({ name, child, closed: once(child, 'exit') });
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text) => (this.logs[name] = (this.logs[name] ?? '') + text));

    const { test } = healthcheck!;
    const check = local(scriptOf(Array.isArray(test) ? test.slice(1) : test));
    await until(`${name} to be healthy`, () => shell(check, options).then(() => true)).catch(
      (cause) => Promise.reject(new Error(`${name} is unhealthy: ${this.logs[name]}`, { cause })),
    );
  }

  /** A directory and an environment of its own, and no privileges. */
  private container(name: string) {
    const { root, env } = this.image;
    const { build, environment } = this.services[name];
    const cwd = mkdtempSync(join(root, '..', `${name}-`));
    chownSync(cwd, USER.uid, USER.gid);
    const given = Object.entries({ ...(build ? env : {}), ...environment }).map(([key, value]) => [
      key,
      within(root, String(value).replace('/tmp/alive', join(cwd, 'alive'))).replace(
        '0.0.0.0',
        '127.0.0.1',
      ),
    ]);
    const PATH = [cwd, join(root, 'usr/local/bin'), findPostgres(), userEnvironment().PATH].join(
      ':',
    );
    const postgres = name === 'postgres' && {
      PGDATA: join(cwd, 'data'),
      PGPORT: String(this.ports.postgres),
    };
    const { uid, gid } = USER;
    return { cwd, uid, gid, env: { PATH, HOME: cwd, ...postgres, ...Object.fromEntries(given) } };
  }
}
