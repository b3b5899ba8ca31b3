// Shared by this folder's tests.
import { Readable } from 'node:stream';
import { arrayBuffer } from 'node:stream/consumers';
import { InputError, formatSeries, importOptionsSchema, type Batch } from '#domain';
import { type FileHost, readBinary, readFile } from './index.js';

export type Query = Record<string, string | string[]>;
export type Readings = Record<string, string[]>;

async function* chunks(bytes: Uint8Array, sizes: number[]) {
  for (let at = 0, i = 0; at < bytes.length; i++) {
    yield bytes.subarray(at, (at += sizes[i % sizes.length]));
  }
}

export function hostFor(store: FileHost['store']): FileHost {
  return {
    store,
    readBinary: async (format, bytes, options) =>
      readBinary(format, await arrayBuffer(Readable.from(bytes)), options, store),
  };
}

/** Each series' readings in row order, as `2024-01-31T10:00:00=1.5` in UTC. */
export async function read(file: string | Uint8Array, query: Query = {}, sizes = [1 << 16]) {
  const readings: Readings = {};
  const store = async ({ series, index, t, v, length }: Batch) => {
    for (let i = 0; i < length; i++) {
      const time = new Date(t[i]).toISOString().replace(/(\.000)?Z/, '');
      (readings[formatSeries(series[index[i]])] ??= []).push(`${time}=${v[i]}`);
    }
  };
  const bytes = chunks(Buffer.from(file), sizes);
  return { ...(await readFile(bytes, importOptionsSchema.parse(query), hostFor(store))), readings };
}

/** The message with which the file is refused. */
export async function refusal(file: string | Uint8Array, query: Query = {}): Promise<string> {
  const outcome: unknown = await read(file, query).catch((error: unknown) => error);
  if (outcome instanceof InputError) return outcome.message;
  throw new Error('expected a refusal', { cause: outcome });
}

export const UTC = { timezone: 'UTC' };
export const BERLIN = { timezone: 'Europe/Berlin' };
export const A = '2024-01-31T10:00:00';
export const B = '2024-01-31T10:15:00';
export const minute = (i: number) => new Date(Date.UTC(2024, 0, 1, 0, i)).toISOString();
export const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
export const timesFile = (times: string[]) =>
  `time;v\n${times.map((time) => `${time};1\n`).join('')}`;
