// Needs Compose, but no Docker engine.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { validate } from 'dockerfile-utils';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { SERVICES } from '#domain/light';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { until } from '../support/api.js';
import { startInbox } from '../support/receivers.js';
import { shell, userEnvironment } from './checkout.js';
import { buildImage } from './image.js';
import { expectMainJob } from './main-job.js';
import { Stack } from './stack.js';

const directory = mkdtempSync(join(tmpdir(), 'stillwell-test-'));
afterAll(() => rmSync(directory, { recursive: true }));

/** The services, as Compose itself reads them. */
async function composeServices(env = {}) {
  // Away from any .env of the developer's.
  const options = `--project-directory ${directory} -f docker-compose.yml --profile mail config`;
  const text = await shell(`docker compose ${options} 2> /dev/null || docker-compose ${options}`, {
    env: { ...userEnvironment(), ...env },
  });
  return parse(text).services;
}

describe('the files', () => {
  it('pass their linters, and agree on the version of Postgres', async () => {
    const dockerfile = readFileSync('Dockerfile', 'utf8');
    expect(validate(dockerfile)).toEqual([]);
    const { postgres } = await composeServices();
    expect(dockerfile).toContain(postgres.image.replace('postgres:', 'postgresql-client-'));
  });

  it('check, restart and confine each service, and publish one port', async () => {
    const { secrets: _, mail, ...services } = await composeServices();
    for (const service of [mail, ...Object.values(services)]) {
      expect(service).toMatchObject({ restart: 'unless-stopped', cap_drop: ['ALL'] });
      expect(service.healthcheck.test).toBeTruthy();
      expect(service.build ?? service.user).toBeTruthy();
      expect(service.container_name).toBeUndefined();
    }
    const ports = Object.values(services).flatMap((service) => service.ports ?? []);
    expect(ports.map((port) => JSON.stringify(port))).toEqual([
      expect.stringMatching(/127\.0\.0\.1.*4242/),
    ]);
    expect(mail.profiles).toEqual(['mail']);
  });
});

describe('their steps and commands', () => {
  let stack: Stack;
  let inbox: Awaited<ReturnType<typeof startInbox>>;
  const stillwell = (args: string) => stack.run('ingest-api', args);
  const ask = async (args: string) => JSON.parse(await stillwell(`${args} --json`));

  beforeAll(async () => {
    inbox = await startInbox();
    const image = await buildImage(directory);
    expect(image.user).toBe('node');
    const env = { STILLWELL_PORT: String(await freePort()), STILLWELL_SMTP_URL: inbox.url };
    stack = await Stack.create(image, await composeServices(env));
    await stack.run('secrets');
    await stack.up('postgres', 'redis');
    await stack.up(...SERVICES);
  });

  afterAll(async () => {
    await stack?.stop();
    await inbox.close();
  });

  it('print a sign-in link, and run the main job', async () => {
    const [link] = await until('the link', () => /http\S+#\S+/.exec(stack.logs['ingest-api']));
    await expectMainJob(stillwell, link);
    expect(await stillwell('doctor')).not.toMatch(/^warning +Redis/m);
  });

  it('take more workers', async () => {
    await stack.up('map-worker');
    expect((await ask('status')).services['map-worker']).toBe(2);
  });

  it('send mail where STILLWELL_SMTP_URL says', async () => {
    const { id } = await ask('subscriptions add --email ada@stillwell.test');
    await stillwell(`subscriptions test ${id}`);
    expect(await until('mail', () => inbox.mailTo('ada@stillwell.test').length)).toBe(1);
  });

  it('keep their secrets, and restore a backup, as the manual says', async () => {
    const before = await ask('subscriptions');
    const file = join(directory, 'image/secrets/backup');
    await stillwell(`backup - | cat > ${file}`);
    await ask('subscriptions add --email later@stillwell.test');
    await stack.stop(...SERVICES);

    await stack.run('secrets');
    await stillwell(`restore - --overwrite < ${file}`);
    await stack.up(...SERVICES);

    expect(await ask('subscriptions')).toEqual(before);
    expect(await stillwell('rank --metric turbidity --top 3')).toMatch(/^3 +turbidity/m);
  });
});
