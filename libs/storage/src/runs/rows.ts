// A finished run's rows, as pages of deflated JSON.
import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { BinarySelect } from '../binary-rows.js';
import type { Database } from '../database.js';
import type { Sql } from '../sql.js';
import { endRun } from './runs.js';

const PAGES_PER_FETCH = 8;
const LEVEL = { level: constants.Z_BEST_SPEED };
/** With room for a whole page, zlib's thread need not wait for this one, which is making the next. */
const IN_ONE_GO = { ...LEVEL, chunkSize: 2 ** 19 };

type Pages = Iterable<object[]> | AsyncIterable<object[]>;

async function* texts(pages: Pages): AsyncGenerator<string, undefined> {
  for await (const rows of pages) yield JSON.stringify(rows);
}

/** Rows and the `done` state appear together. False when the run had already ended. */
export async function finishRun(
  db: Database,
  id: number,
  { summary, pages }: { summary: object; pages: Pages },
): Promise<boolean> {
  const rest = texts(pages);
  const first = (await rest.next()).value;
  const firstPage = first === undefined ? undefined : deflateRawSync(first, LEVEL);
  const end = { state: 'done', summary, firstPage } as const;
  let text = (await rest.next()).value;
  if (text === undefined) return endRun(db, id, end);

  return db.transaction(async (tx) => {
    // Other connections go on seeing the shards, which `pages` may read, until this commits.
    if (!(await endRun(tx, id, end))) return false;
    for (let page = 1; text !== undefined; page++) {
      const [packed, next]: [Buffer, IteratorResult<string, undefined>] = await Promise.all([
        promisify(deflateRaw)(text, IN_ONE_GO),
        rest.next(),
      ]);
      await tx.query('INSERT INTO run_rows VALUES ($1, $2, $3)', [id, page, packed]);
      text = next.value;
    }
    return true;
  });
}

const PAGES: BinarySelect<{ rows: Buffer }> = {
  text: `SELECT rows FROM run_rows WHERE run_id = $1 AND page >= $2 ORDER BY page LIMIT ${PAGES_PER_FETCH}`,
  columns: { rows: 'bytea' },
};

/** The text of one JSON array a page. */
export async function* readRunPages(db: Sql, id: number): AsyncGenerator<string> {
  for (let from = 0; ; from += PAGES_PER_FETCH) {
    const pages = await db.copy(PAGES, [id, from]);
    for (const { rows } of pages) yield inflateRawSync(rows).toString();
    if (pages.length < PAGES_PER_FETCH) return;
  }
}
