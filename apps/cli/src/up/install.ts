import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { findPostgres, findProgram, findRedis, OLDEST_POSTGRES } from './programs.js';

type Notify = (message: string) => void;

// The setting keeps the package from creating a cluster on port 5432 and starting it at each boot.
const APT_INSTALL = `
set -e
setting=/etc/postgresql-common/createcluster.d/stillwell.conf
trap 'rm -f $setting' EXIT
trap 'exit 1' HUP INT TERM
mkdir -p "\${setting%/*}"
echo 'create_main_cluster = false' > $setting
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq || true
apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"`;

/** The directory of Postgres's programs. `major` is the version that existing data needs. */
export async function requirePostgres(major: number | undefined, notify: Notify): Promise<string> {
  const found = findPostgres(major);
  if (found) return found;

  const failure = await installWithApt(major ? `postgresql-${major}` : 'postgresql', notify);
  const installed = findPostgres(major);
  if (installed) return installed;

  const wanted = major
    ? `Postgres ${major}, which wrote this data directory,`
    : `Postgres ${OLDEST_POSTGRES} or newer`;
  const command = installCommand({ postgres: major ?? 'any', redis: !findRedis() });
  throw new Error(`${wanted} is not installed${failure}. Set DATABASE_URL, or run: ${command}`);
}

/** The path of a Redis server. */
export async function requireRedis(notify: Notify): Promise<string> {
  const found = findRedis();
  if (found) return found;

  // This package holds the server itself; redis-server adds only a link and a system service.
  const failure = await installWithApt('redis-tools', notify);
  const installed = findRedis();
  if (installed) return installed;

  const command = installCommand({ redis: true });
  throw new Error(`Redis is not installed${failure}. Set REDIS_URL, or run: ${command}`);
}

/** Installs a package if that needs no password. Returns a remark when apt-get failed. */
async function installWithApt(name: string, notify: Notify): Promise<string> {
  if (!findProgram('apt-get')) return '';
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && spawnSync('sudo', ['-n', 'true']).status !== 0) return '';

  notify(`Installing ${name} with apt-get. This happens once.`);
  const [command, ...args] = [...(isRoot ? [] : ['sudo', '-n']), 'sh', '-c', APT_INSTALL];
  const apt = spawn(command, [...args, 'sh', name], { stdio: ['ignore', 'ignore', 'pipe'] });
  const [errors] = await Promise.all([text(apt.stderr), once(apt, 'close')]);
  return apt.exitCode === 0 ? '' : `, and apt-get failed (${errors.trim().split('\n').at(-1)})`;
}

/** One command for all that is missing, so that nobody has to come back for a second. */
export function installCommand({ postgres, redis }: { postgres?: number | 'any'; redis: boolean }) {
  const major = postgres === 'any' ? undefined : postgres;
  const command = (install: string, postgresPackage: string, redisPackage: string) =>
    [install, postgres && postgresPackage, redis && redisPackage].filter(Boolean).join(' ');

  if (process.platform === 'darwin') {
    return command('brew install', `postgresql@${major ?? 17}`, 'redis');
  }
  if (findProgram('dnf')) {
    return command('sudo dnf install', `postgresql${major ?? ''}-server`, 'redis');
  }
  if (findProgram('pacman')) return command('sudo pacman -S', 'postgresql', 'valkey');
  if (findProgram('apk')) return command('sudo apk add', `postgresql${major ?? ''}`, 'redis');
  const debianPackage = major ? `postgresql-${major}` : 'postgresql';
  return command('sudo apt-get install', debianPackage, 'redis-tools');
}
