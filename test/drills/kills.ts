// Kills at random.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { seededRandom } from '#algorithms';
import { WORKER_SERVICES } from '#domain';
import { type Drill, crashesOf } from './drill.js';
import { IS_FULL, SEED, type System } from './system.js';

export const KILLS = Number(process.env.KILLS ?? (IS_FULL ? 100 : 6));
const LONGEST_PAUSE_MS = 1500;
const RUN_EVERY_MS = 500;

export async function killAtRandom(system: System, drill: Drill) {
  const random = seededRandom(SEED);
  // With a second of each worker, work goes on between kills, and moves.
  const seconds = IS_FULL ? WORKER_SERVICES.map((name) => system.another(name)) : [];
  onTestFinished(async () => {
    await Promise.all(seconds.map((member) => member.stop()));
  });
  await Promise.all(seconds.map((member) => member.start()));
  const members = [system.postgres, system.redis, ...system.services, ...seconds];

  let isKilling = true;
  onTestFinished(() => void (isKilling = false));
  const runs = (async () => {
    for (; isKilling; await sleep(RUN_EVERY_MS)) await drill.startRun().catch(() => {});
  })();

  let unpicked: typeof members = [];
  const pick = () => {
    // Each takes its turn, so that even a short drill kills every kind.
    if (unpicked.length === 0) unpicked = [...members];
    return unpicked.splice(Math.floor(random() * unpicked.length), 1)[0];
  };
  for (let kills = 0; kills < KILLS;) {
    const isPair = random() < 0.3 && kills + 1 < KILLS;
    const victims = [...new Set(isPair ? [pick(), pick()] : [pick()])];
    kills += victims.length;
    await Promise.all(victims.map((victim) => victim.kill()));
    await Promise.all(victims.map((victim) => victim.start()));
    await sleep(random() * LONGEST_PAUSE_MS);
  }
  isKilling = false;
  await runs;
  expect(seconds.flatMap(crashesOf)).toEqual([]);
}
