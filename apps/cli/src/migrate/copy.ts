// Copies one table: reads it in order of id, sends it a page at a time, and checks the counts.
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { type CopyCheck, type CopyStart, encodePage } from '#domain';
import type { Client } from '../client.js';
import { count } from '../output.js';
import type { Cell, OldDatabase } from './database.js';
import { loadIdentities } from './identities.js';
import type { TableMapping } from './mapping.js';
import { PageMaker, type Unmapped } from './pages.js';

const ROWS_PER_QUERY = 10_000;

export interface CopyOptions {
  restart?: boolean;
  overwrite?: boolean;
}

export interface TableReport {
  table: string;
  metric: string;
  /** In this run. */
  copied: number;
  unmapped: Unmapped[];
  /** Over all runs, with the table's own count of the rows up to the last that was read. */
  total: Omit<CopyCheck, 'id'> & { sourceRows: number };
  /** Why the counts do not agree. */
  mismatch?: string;
}

function findMismatch({ sourceRows, rows, unmapped, repeated, stored }: TableReport['total']) {
  if (sourceRows > rows) {
    return `the table has ${count(sourceRows - rows)} more rows than were read, so ids repeat, are NULL or were committed out of order`;
  }
  const lost = rows - unmapped - repeated - stored;
  return lost > 0
    ? `${count(lost)} readings are no longer stored, as after a deletion or under a retention rule`
    : undefined;
}

export class TableCopy {
  private constructor(
    private readonly db: OldDatabase,
    readonly table: TableMapping,
    private readonly maker: PageMaker,
    private readonly select: string,
  ) {}

  /** Finds whatever is wrong with the mapping, and copies nothing yet. */
  static async prepare(db: OldDatabase, table: TableMapping): Promise<TableCopy> {
    const time = db.name(table.columns.time);
    const { kind } = (await db.query(`${selectFrom(db, table, time)} LIMIT 0`)).columns[1];
    const maker = new PageMaker(table, kind, await loadIdentities(db, table));
    const quicker = maker.hasDates ? db.inMilliseconds?.(time) : undefined;
    return new TableCopy(db, table, maker, selectFrom(db, table, quicker ?? time));
  }

  /** The series that the first rows make. */
  async preview() {
    const rows = await this.rowsAfter(null);
    this.maker.add(rows);
    const { series: keys, index, t, v, length } = this.maker.take().batch;
    const series = keys.map(({ metric, tags }) => ({ metric, tags, readings: 0, t: 0, v: 0 }));
    for (let i = 0; i < length; i++) {
      if (series[index[i]].readings++ === 0) Object.assign(series[index[i]], { t: t[i], v: v[i] });
    }
    return { rows: rows.length, series, unmapped: this.maker.unmapped };
  }

  async run(
    client: Client,
    source: string,
    { restart, overwrite }: CopyOptions,
    onProgress: (share: number, rows: number) => void,
  ): Promise<TableReport> {
    // The lookup may grow between runs, and a unit changes no reading.
    const { table, metric, unit, lookup, ...settings } = this.table;
    const tagging = lookup && 'values' in lookup ? 'values' : lookup;
    const start = await client.post<CopyStart>('copies', {
      name: `${source}/${table}.${settings.columns.value} as ${metric}`,
      settings: createHash('sha256')
        .update(JSON.stringify([settings, tagging]))
        .digest('hex'),
      restart,
    });
    this.maker.resume(start);
    const shareOf = await this.measure(start.lastId);

    let after = start.lastId;
    let rows = await this.rowsAfter(after);
    let sending: Promise<unknown> = Promise.resolve();
    for (let read = start.rows; rows.length > 0;) {
      const lastId = String(rows[rows.length - 1][0]);
      // The old database finds the next rows, and the server stores the last page, meanwhile.
      const next = this.rowsAfter(lastId);
      next.catch(() => {});
      this.maker.add(rows);
      onProgress(shareOf(lastId), (read += rows.length));
      rows = await next;
      if (rows.length > 0 && !this.maker.isFull) continue;

      const { batch, unmapped } = this.maker.take();
      const page = encodePage({ after, lastId, unit, overwrite, unmapped }, batch);
      await sending;
      sending = client.post(`copies/${start.id}/pages`, Readable.from(page));
      sending.catch(() => {});
      after = lastId;
    }
    await sending;

    const [{ id: _, ...check }, sourceRows] = await Promise.all([
      client.post<CopyCheck>(`copies/${start.id}/check`),
      this.countUpTo(after),
    ]);
    const total = { ...check, sourceRows };
    const copied = check.rows - check.unmapped - (start.rows - start.unmapped);
    return {
      table,
      metric,
      copied,
      unmapped: this.maker.unmapped,
      total,
      mismatch: findMismatch(total),
    };
  }

  private get id(): string {
    return this.db.name(this.table.columns.id);
  }

  private async rowsAfter(lastId: string | null): Promise<Cell[][]> {
    const { db, id } = this;
    const where = lastId === null ? `${id} IS NOT NULL` : `${id} > ${db.parameter}`;
    const sql = `${this.select} WHERE ${where} ORDER BY 1 LIMIT ${ROWS_PER_QUERY}`;
    return (await db.query(sql, lastId)).rows;
  }

  private async countUpTo(lastId: string | null): Promise<number> {
    if (lastId === null) return 0;
    const { db, id } = this;
    const all = `SELECT count(*) FROM ${db.name(this.table.table)}`;
    // A count with no condition is quicker, and takes in any NULL ids.
    const { rows } = await db.query(
      `SELECT (${all}) - (${all} WHERE ${id} > ${db.parameter})`,
      lastId,
    );
    return Number(rows[0][0]);
  }

  /** How far along an id is. Counting the rows first would take long. */
  private async measure(resumedAt: string | null) {
    const { db, id } = this;
    const end = async (order: string) =>
      Number(
        (
          await db.query(
            `SELECT ${id} FROM ${db.name(this.table.table)} ORDER BY 1 ${order} LIMIT 1`,
          )
        ).rows[0]?.[0],
      );
    const [first, last] = [
      resumedAt === null ? await end('ASC') : Number(resumedAt),
      await end('DESC'),
    ];
    return (at: string | null) => Math.max((Number(at ?? first) - first) / (last - first), 0) || 0;
  }
}

function selectFrom(db: OldDatabase, { table, columns }: TableMapping, time: string): string {
  const identity = columns.identity === null ? 'NULL' : db.name(columns.identity);
  return `SELECT ${db.name(columns.id)}, ${time}, ${db.name(columns.value)}, ${identity} FROM ${db.name(table)}`;
}
