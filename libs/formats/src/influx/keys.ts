// The names in a line.
import { type Tags, bytesOf, quote, seriesKey } from '#domain';
import { type Listed, Refusal, distinctTags } from '../parsed.js';
import { type Remembered, type Spelling, Spellings, decodeName, hashOf } from '../spellings.js';

export interface FieldKey extends Spelling, Listed {}

/** A measurement and its tags. Its scope is the database. */
export interface LineKey extends Remembered<LineKey> {
  measurement: string;
  tags: Tags;
  /** The fields of the latest line, in order. */
  fields: FieldKey[];
  allFields: Map<string, FieldKey> | undefined;
  /** The latest request in which it had a number. */
  request: number;
}

const unescapeName = (text: string) => text.replace(/\\([,= ])/g, '$1');

function parseLineKey(text: string, db: string | undefined) {
  const [measurement, ...pairs] = text.split(/(?<!\\),/);
  if (measurement === '') throw new Refusal('the measurement is missing');
  const tags = distinctTags(
    pairs.map((pair) => {
      const equals = pair.search(/(?<!\\)=/);
      if (equals < 0) throw new Refusal(`tag ${quote(pair)} has no value`);
      return [unescapeName(pair.slice(0, equals)), unescapeName(pair.slice(equals + 1))];
    }),
  );
  if (db !== undefined) {
    // Database agents have a db tag of their own. Dropping it would merge their series.
    if (tags.db !== undefined && tags.db !== db) tags.exported_db = tags.db;
    tags.db = db;
  }
  return { measurement: measurement.replace(/\\([, ])/g, '$1'), tags };
}

export class KeyStore extends Spellings<LineKey> {
  /** The key from `start` up to `end`, which takes in the space after it. */
  lineKey(
    body: Buffer,
    view: DataView,
    start: number,
    end: number,
    db: string | undefined,
  ): LineKey {
    const hash = hashOf(view, start, end);
    const known = this.find(hash, view, start, end, db);
    if (known) return known;
    const { measurement, tags } = parseLineKey(decodeName(body.subarray(start, end - 1)), db);
    return this.remember(hash, {
      offset: this.keep(body, start, end),
      length: end - start,
      scope: db,
      next: undefined,
      sameHash: undefined,
      measurement,
      tags,
      fields: [],
      allFields: undefined,
      request: 0,
    });
  }

  /** The line's `nth` field key, from `start` up to `end`, which takes in the `=` after it. */
  fieldKey(line: LineKey, nth: number, body: Buffer, start: number, end: number): FieldKey {
    const name = unescapeName(decodeName(body.subarray(start, end - 1)));
    if (name === '') throw new Refusal('a field has no name');
    // Most lines never change their fields, and need no map.
    const displaced = line.fields[nth];
    if (displaced) (line.allFields ??= new Map()).set(displaced.series.field!, displaced);
    const known = line.allFields?.get(name);
    if (known?.length === end - start) return (line.fields[nth] = known);
    const metric = name === 'value' ? line.measurement : `${line.measurement}_${name}`;
    const series = seriesKey(metric, line.tags, name);
    // Each field's series repeats the line's tags, so a small body can stand for a vast one.
    this.grow(bytesOf(series));
    return (line.fields[nth] = {
      series,
      offset: this.keep(body, start, end),
      length: end - start,
      index: 0,
      request: 0,
    });
  }
}
