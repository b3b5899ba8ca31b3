import { messageOf } from '#domain/light';
import { withRedis } from '../up/probes.js';
import { type Finding, found, problem, warning } from './finding.js';

/** BullMQ's floor. */
const OLDEST_REDIS = 5;
const NEARLY_FULL = 0.9;

export async function checkRedis(url: string): Promise<Finding[]> {
  let info: string;
  try {
    // Hosted servers often forbid CONFIG GET.
    info = await withRedis(url, (redis) => redis.info());
  } catch (error) {
    const fix = /WRONGPASS|NOAUTH/.test(messageOf(error))
      ? 'Correct the password in REDIS_URL.'
      : 'Start Redis, or correct the host and port in REDIS_URL.';
    return [problem(messageOf(error), fix)];
  }

  const field = (name: string) => new RegExp(`^${name}:(.*)$`, 'm').exec(info)?.[1] ?? '';
  const [version, policy] = [field('redis_version'), field('maxmemory_policy')];
  const limit = Number(field('maxmemory')) || Infinity;
  return found(
    [
      Number.parseInt(version) < OLDEST_REDIS &&
        problem(`version ${version} is too old`, `Use ${OLDEST_REDIS} or newer.`),
      policy !== 'noeviction' &&
        problem(
          `maxmemory-policy is ${policy}, so parts of a job can vanish`,
          'Set maxmemory-policy noeviction.',
        ),
      field('aof_enabled') === '0' &&
        warning('appendonly is off, so a restart repeats work', 'Set appendonly yes.'),
      Number(field('used_memory')) > NEARLY_FULL * limit &&
        problem('it is nearly full, and runs will wait for room', 'Raise maxmemory.'),
      field('cluster_enabled') === '1' &&
        !new URL(url).searchParams.has('cluster') &&
        problem('it is a node of a cluster', 'Add ?cluster to REDIS_URL.'),
    ],
    `version ${version}`,
  );
}
