// The drills that one machine with no privileges can run. They share a system, and take turns.
import { afterAll, beforeAll, beforeEach, it } from 'vitest';
import { MINUTE } from '#domain';
import { type Peer, findPeer } from '../support/peers.js';
import { dropConnections, stallKafka } from './brokers.js';
import { Drill, rankUndisturbed } from './drill.js';
import { KILLS, killAtRandom } from './kills.js';
import * as messages from './messages.js';
import * as runs from './runs.js';
import { IS_FULL, type System, startSystem } from './system.js';
import * as writes from './writes.js';

interface Entry {
  name: string;
  fail(this: void, system: System, drill: Drill): Promise<unknown>;
  /** Also runs in `npm test`. */
  isQuick?: boolean;
  peer?: Peer;
}

const DRILLS: Entry[] = [
  { name: '1: ingest-api is killed mid-batch', fail: writes.killIngestMidBatch, isQuick: true },
  { name: '2: Postgres restarts under agents', fail: writes.restartPostgres, peer: 'prometheus' },
  { name: '3: Redis is erased mid-run', fail: runs.eraseRedis, isQuick: true },
  { name: '4: Redis is full', fail: runs.fillRedis },
  { name: '5: a map-worker freezes past its lock', fail: runs.freezeMapWorker },
  { name: '6: one shard always fails', fail: runs.failOneShard },
  { name: '7: reduce-worker dies between commit and enqueue', fail: runs.killReducerBeforeEnqueue },
  { name: '8: a lower event id commits last', fail: messages.commitLowerIdLast },
  {
    name: '9: alerts dies before recording',
    fail: messages.killAlertsBeforeRecording,
    isQuick: true,
  },
  { name: '10: a receiver hangs, then throttles', fail: messages.hangThenThrottle },
  { name: '11: MQTT and LISTEN connections drop', fail: dropConnections, peer: 'mosquitto' },
  { name: '12: malformed and oversized bodies arrive', fail: writes.sendRubbish },
  { name: 'for Redis: it stays away', fail: runs.loseRedis },
  { name: 'for Kafka: one of two clusters stalls', fail: stallKafka, peer: 'kcat' },
  { name: `at random: ${KILLS} kills`, fail: killAtRandom, isQuick: true },
];

let system: System;
let undisturbed: object[];

beforeAll(async () => {
  system = await startSystem();
  undisturbed = await rankUndisturbed(system.api);
});
// A drill that failed may have left something down.
beforeEach(() => system.startAll());
afterAll(() => system?.stop());

it.for(
  DRILLS.filter(({ isQuick }) => IS_FULL || isQuick).map((entry) => [entry.name, entry] as const),
)('drill %s', { timeout: 30 * MINUTE }, async ([, { fail, peer }], { skip, annotate }) => {
  skip(Boolean(peer && !findPeer(peer)), `${peer} is not installed`);
  await annotate(await Drill.run({ ...system, undisturbed }, (drill) => fail(system, drill)));
});
