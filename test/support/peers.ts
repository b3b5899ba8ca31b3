// Other people's programs that the tests talk to.
import { findProgram } from '../../apps/cli/src/up/programs.js';

export type Peer = 'mosquitto' | 'kcat' | 'prometheus' | 'mariadbd' | 'mariadb-install-db';

/** Its path. Tests that need a missing peer are skipped, except in CI, which installs them all. */
export function findPeer(name: Peer): string | undefined {
  const found = findProgram(name, ['/usr/sbin']);
  if (!found && process.env.CI) throw new Error(`${name} is not installed`);
  return found;
}
