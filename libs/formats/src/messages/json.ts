// JSON as devices and agents send it: a point, Telegraf's form, or any object with numbers in it.
import { DEFAULT_SOURCE_TAGS, LIMITS, type PayloadOptions, type Tags, quote } from '#domain';
import { pointTags } from '../opentsdb/points.js';
import { DECIMAL, Refusal, isJsonObject } from '../parsed.js';
import { readTime } from './times.js';

const TIME_KEYS = ['timestamp', 'time', 'ts', 'Timestamp', 'Time'];
const TAG_KEYS = [
  ...DEFAULT_SOURCE_TAGS,
  'sensor',
  'sensor_id',
  'sensorId',
  'device_id',
  'deviceId',
];
/** A device that gives an earlier time is counting from when it was switched on. */
const EARLIEST_CLOCK = Date.UTC(2000, 0);

export interface JsonRecord {
  /** The metric, if the object names one. */
  name?: string;
  tags: Tags;
  /** NaN if it gives none. */
  t: number;
  fields: [key: string, value: number][];
}

/** A number, perhaps quoted, or a switch's state. NaN for anything else. */
export function toReading(given: unknown): number {
  if (typeof given === 'number' || typeof given === 'boolean') return Number(given);
  if (typeof given !== 'string') return NaN;
  if (DECIMAL.test(given)) return Number(given);
  return /^(true|on)$/i.test(given) ? 1 : /^(false|off)$/i.test(given) ? 0 : NaN;
}

/** Nested keys are joined with `_`, and a nested `value` stands for its parent. */
function flatten(
  object: Record<string, unknown>,
  into: Map<string, unknown>,
  parent?: string,
): void {
  for (const [key, value] of Object.entries(object)) {
    const isParent = key === 'value' && !isJsonObject(value);
    const path = parent === undefined ? key : isParent ? parent : `${parent}_${key}`;
    if (path.length > LIMITS.metricLength)
      throw new Refusal(`the name of field ${quote(path)} is too long`);
    if (isJsonObject(value)) flatten(value, into, path);
    else if (into.has(path)) throw new Refusal(`two fields are both named ${quote(path)}`);
    else if (value !== null && !Array.isArray(value)) into.set(path, value);
  }
}

export function readRecord(json: unknown, options: PayloadOptions, arrived: number): JsonRecord {
  if (!isJsonObject(json)) throw new Refusal('an item of the array is not a JSON object');
  const { tags: ownTags, fields: ownFields, ...rest } = json;
  const flat = new Map<string, unknown>();
  flatten(rest, flat);
  const take = (key: string) => {
    const value = flat.get(key);
    flat.delete(key);
    return value;
  };

  const named = take(options.metricKey ?? (isJsonObject(ownFields) ? 'name' : 'metric'));
  const name = typeof named === 'string' || typeof named === 'number' ? String(named) : undefined;
  if (name === undefined && options.metricKey)
    throw new Refusal(`it has no field ${quote(options.metricKey)} to name its metric`);

  const tagged = (options.tagKeys ?? TAG_KEYS).filter((key) => flat.has(key));
  const tags = pointTags({
    ...Object.fromEntries(tagged.map((key) => [key, take(key)])),
    ...(isJsonObject(ownTags) && ownTags),
  });

  const [time] = (options.timeKey ? [options.timeKey] : TIME_KEYS)
    .map(take)
    .filter((given) => given !== undefined);
  const t =
    time === undefined || options.useArrivalTime ? NaN : readTime(time, options.timezone, arrived);
  if (t < EARLIEST_CLOCK && name === undefined)
    throw new Refusal(
      `its time is ${new Date(t).toISOString()}. For a device without a clock, set useArrivalTime`,
    );

  if (isJsonObject(ownFields)) flatten(ownFields, flat);
  const fields = Array.from(flat, ([key, value]): [string, number] => [key, toReading(value)]);
  return { name, tags, t, fields: fields.filter(([, value]) => Number.isFinite(value)) };
}
