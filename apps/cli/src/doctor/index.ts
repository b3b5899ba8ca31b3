import { resolve } from 'node:path';
import { messageOf } from '#domain/light';
import { defaultDataDir, findServer, logFile } from '../data-dir.js';
import type { CommonOptions } from '../options.js';
import { plural, printable, show } from '../output.js';
import { runningServer } from '../up/lock.js';
import { type Finding, problem, warning } from './finding.js';
import {
  checkDataDir,
  checkPort,
  checkPostgresProgram,
  checkRedisProgram,
  checkSettings,
} from './machine.js';
import { checkPostgres } from './postgres.js';
import { checkRedis } from './redis.js';
import { checkServer } from './server.js';

type Checks = Record<string, () => Finding[] | Promise<Finding[]>>;
type Report = ({ subject: string } & Finding)[];

/** Changes nothing and starts nothing. */
export async function doctor(options: CommonOptions): Promise<void> {
  const findings: Report = [];
  const checks = await chooseChecks(resolve(options.data ?? defaultDataDir()));
  for (const [subject, check] of Object.entries(checks)) {
    try {
      findings.push(...(await check()).map((finding) => ({ subject, ...finding })));
    } catch (error) {
      findings.push({ subject, ...problem(messageOf(error), 'Put that right, and ask again.') });
    }
  }
  show(options, { findings }, () => describe(findings));
  if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
}

async function chooseChecks(data: string): Promise<Checks> {
  const { DATABASE_URL, REDIS_URL, STILLWELL_URL } = process.env;
  // The check of the directory says why it cannot be read.
  const running = await runningServer(data).catch(() => undefined);
  const databaseUrl = DATABASE_URL || running?.databaseUrl;
  const redisUrl = REDIS_URL || running?.redisUrl;

  // Under Compose, or with a server elsewhere, this machine runs no `up`.
  if (STILLWELL_URL && !running) {
    return {
      Settings: checkSettings,
      ...(databaseUrl && { Postgres: () => checkPostgres(databaseUrl) }),
      ...(redisUrl && { Redis: () => checkRedis(redisUrl) }),
      Server: () => checkServer(findServer(data), "the services' logs"),
    };
  }
  return {
    Settings: checkSettings,
    Data: () => checkDataDir(data),
    Postgres: () => (databaseUrl ? checkPostgres(databaseUrl) : checkPostgresProgram(data)),
    Redis: () => (redisUrl ? checkRedis(redisUrl) : checkRedisProgram()),
    ...(!running && { Port: checkPort }),
    Server: () =>
      running
        ? checkServer(findServer(data), logFile(data))
        : [warning(`Stillwell is not running on ${data}`, 'Start it with "stillwell up".')],
  };
}

function describe(findings: Report): string {
  const lines = findings.flatMap(({ level, subject, text, fix }) => [
    `${level.padEnd(9)}${subject.padEnd(10)}${printable(text)}`,
    ...(fix ? [`${'Fix: '.padStart(24)}${printable(fix)}`] : []),
  ]);
  const problems = findings.filter(({ level }) => level === 'problem').length;
  return `${lines.join('\n')}\n\n${problems > 0 ? plural(problems, 'problem') : 'No problems'}.`;
}
