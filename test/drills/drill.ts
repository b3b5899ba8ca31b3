// What every drill does: start the load, cause the failure, time the recovery, check the ledger.
import type { ServerResponse } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { MINUTE, SECOND } from '#domain';
import { type Api, until } from '../support/api.js';
import { type Answer, type Received, startReceiver } from '../support/receivers.js';
import { calm } from '../support/site.js';
import { Ledger, noticesIn } from './ledger.js';
import type { Member } from './member.js';

export const RANK = { kind: 'rank', select: { metric: 'level' }, top: 20, shards: 6 };
const SPIKE = { station: 'c', step: 2500 };

/** Stores the readings that `RANK` reads, and gives its rows while nothing is wrong. */
export async function rankUndisturbed(api: Api): Promise<object[]> {
  const start = Math.floor(Date.now() / MINUTE - 3000) * MINUTE;
  const lines = ['a', 'b', 'c', 'd', 'e', 'f'].flatMap((station) =>
    calm(3000).map((value, step) => {
      const isSpike = station === SPIKE.station && step === SPIKE.step;
      return `level,station=${station} value=${isSpike ? 50 : value} ${start + step * MINUTE}`;
    }),
  );
  await api.post('/write?precision=ms', lines.join('\n'));
  const rows = await api.rows(RANK);
  expect(rows[0]).toMatchObject({ tags: { station: SPIKE.station }, v: 50 });
  return rows;
}

export interface Target {
  api: Api;
  services: Member[];
  undisturbed: object[];
  /** Where writes may go, and the address at which services reach us. Both are loopback by default. */
  urls?: string[];
  address?: string;
}

/** It may call `take` to accept the message after all. */
type Misbehaviour = (response: ServerResponse, take: () => void) => unknown;

export class Drill {
  private static count = 0;
  readonly ledger: Ledger;
  /** The messages that the subscriber to every event has taken. */
  requests: Received[] = [];
  /** A second such subscriber's requests, how it treats the next few, and those that it has taken. */
  private other: Received[] = [];
  private readonly otherAnswers: Misbehaviour[] = [];
  private readonly otherTook: Received[] = [];
  private readonly runs: number[] = [];
  private readonly cleanups: string[] = [];
  private readonly timings: string[] = [];

  private constructor(private readonly target: Target) {
    this.ledger = new Ledger(`drill-${++Drill.count}`, target.urls ?? [target.api.server.url]);
  }

  /** `fail` returns once the failure is over. Resolves with a line of figures. */
  static async run(target: Target, fail: (drill: Drill) => Promise<unknown>): Promise<string> {
    const drill = new Drill(target);
    const { ledger } = drill;
    onTestFinished(() => drill.clear());
    await drill.create('rules', ledger.rule);
    drill.requests = await drill.subscribe();
    drill.other = await drill.subscribe((response, _, request) => drill.answer(response, request));
    ledger.begin();
    await drill.nextMessage();

    await fail(drill);
    if (drill.timings.length === 0) await drill.recover();
    await ledger.end();
    await drill.check();
    const repeats = drill.requests.length - new Set(drill.requests.map(idOf)).size;
    const counts = `${ledger.readings} readings, ${ledger.episodes.length} alerts, ${repeats} repeated messages, ${drill.runs.length} runs`;
    return [counts, ...drill.timings].join('; ');
  }

  /** Makes something that goes when the drill ends. */
  async create(kind: string, body: object): Promise<number> {
    const { id } = await this.target.api.post(kind, body);
    this.cleanups.push(`${kind}/${id}`);
    return id;
  }

  /** A webhook subscriber, by default to the load's events. */
  async subscribe(answer?: Answer, match: object = { tags: { site: this.ledger.site } }) {
    const { url, requests, close } = await startReceiver(answer, this.target.address);
    onTestFinished(close);
    await this.create('subscriptions', {
      match,
      channel: { type: 'webhook', url },
      groupWait: '1s',
    });
    return requests;
  }

  /** Has the second subscriber treat its next requests so. Gives them, once the first has come. */
  async misbehave(...answers: Misbehaviour[]): Promise<() => Received[]> {
    const from = this.other.length;
    this.otherAnswers.push(...answers);
    await until('a message to be on its way', () => this.other.length > from);
    return () => this.other.slice(from);
  }

  /** Starts a run that must end with the undisturbed rows. */
  async startRun(): Promise<number> {
    const { id } = await this.target.api.post('runs', RANK);
    this.runs.push(id);
    return id;
  }

  runWhen(id: number, what: string, isReached: (run) => unknown) {
    return until(`run ${id} to ${what}`, async () => {
      const run = await this.target.api.get(`runs/${id}`);
      if (isReached(run)) return run;
      throw new Error(JSON.stringify(run));
    });
  }

  /** Waits until an event that is yet to be written has been heard of. */
  async nextMessage(): Promise<void> {
    const episode = await this.ledger.nextEpisode();
    await until(`a message about ${episode}`, () => noticesIn(this.requests).has(episode));
  }

  /** Times a write, a message for every event so far, and a run, from now. */
  async recover(label = 'recovery'): Promise<void> {
    const { ledger } = this;
    const startedAt = Date.now();
    const seconds = (done: Promise<unknown>) =>
      done.then(() => ((Date.now() - startedAt) / SECOND).toFixed(1));
    const before = ledger.readings;
    const told = async () => {
      await ledger.nextEpisode();
      const owed = [...ledger.episodes];
      await until('the messages that are owed', () => {
        const notices = noticesIn(this.requests);
        return owed.every((episode) => notices.has(episode));
      });
    };
    const ran = async () => {
      await until('a run to be accepted', () => this.startRun());
      for (const id of this.runs) await this.runWhen(id, 'end', (run) => run.finishedAt);
    };
    const [writes, messages, runs] = await Promise.all(
      [until('a write', () => ledger.readings > before), told(), ran()].map(seconds),
    );
    this.timings.push(`${label}: writes ${writes} s, messages ${messages} s, runs ${runs} s`);
  }

  private answer(response: ServerResponse, request: Received): unknown {
    const take = () => {
      this.otherTook.push(request);
      response.end();
    };
    const misbehave = this.otherAnswers.shift();
    return misbehave ? misbehave(response, take) : take();
  }

  private async check(): Promise<void> {
    const { api, services, undisturbed } = this.target;
    await api.settle();
    await this.ledger.expectStored(api);
    this.ledger.expectTold(this.requests);
    this.ledger.expectTold(this.otherTook);
    for (const id of this.runs) {
      expect(await api.get(`runs/${id}`)).toMatchObject({ state: 'done', error: null });
      expect(await api.get(`runs/${id}/rows`)).toEqual(undisturbed);
    }
    expect(services.flatMap(crashesOf)).toEqual([]);
  }

  private async clear(): Promise<void> {
    this.ledger.abandon();
    for (const path of this.cleanups) await this.target.api.send('DELETE', path).catch(() => {});
  }
}

/** A service may fail to start without Postgres, but none that has started may end. */
export const crashesOf = ({ crashes }: Member) =>
  crashes.splice(0).filter((crash) => !crash.includes('cannot open the database'));

export const idOf = ({ headers }: Received) => headers['webhook-id'];
