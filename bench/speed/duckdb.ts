// DuckDB makes the readings that are ranked, and ranks them as Stillwell does.
import { type DuckDBConnection, DuckDBInstance, version } from '@duckdb/node-api';
import { SampleScorer, residualAt, samplePositions, seededRandom } from '#algorithms';
import { DAY, allocateReadings, keyOf } from '#domain';
import type { Part } from './store.js';

const START = Date.UTC(2020, 0);
const READINGS_PER_PART = 1_000_000;

const wave = (period: number) => `sin(2 * pi() * t / ${period})`;
const chance = (salt: number) => `(hash(t + ${salt}) % 1000000 / 1e6)`;

const SHAPES = {
  // A yearly and a daily cycle, weather, noise and a few spikes.
  air: `12 + 10 * ${wave(365 * DAY)} + 4 * ${wave(DAY)} + 3 * ${wave(4.7 * DAY)} * ${wave(11.3 * DAY)}
    + 0.2 * ${chance(1)} + CASE WHEN ${chance(2)} < 2e-5 THEN 60 * (${chance(3)} - 0.5) ELSE 0 END`,
  // A pump that is on or off, and now and then between. Every block spans the gap, so none can be skipped.
  pump: `CASE WHEN ${chance(2)} < 2e-5 THEN 15 * ${chance(3)} ELSE 40 * (hash(t // 60000) % 2) + ${chance(1)} END`,
};

export type Row = [t: number, v: number, score: number];

export interface Form {
  on: 'value' | 'residual';
  samples: number;
  seed: number;
}

const exactly = (n: number) => `'${n}'::DOUBLE`;

const RESIDUALS = `(
  SELECT t, v, v - greatest(least(low, high), least(greatest(low, high), v)) AS x FROM (
    SELECT t, v, greatest(least(a, b), least(c, d)) AS low, least(greatest(a, b), greatest(c, d)) AS high FROM (
      SELECT t, v, lag(v, 2) OVER w AS a, lag(v) OVER w AS b, lead(v) OVER w AS c, lead(v, 2) OVER w AS d
      FROM readings WINDOW w AS (ORDER BY t))))`;

/** One series, as a table in memory. */
export class Duck {
  static readonly peer = `DuckDB ${version().replace(/^v/, '')}`;

  private constructor(
    private readonly connection: DuckDBConnection,
    readonly metric: string,
    readonly count: number,
    private readonly stepMs: number,
    readonly close: () => void,
  ) {}

  static async generate(shape: keyof typeof SHAPES, count: number, stepMs: number): Promise<Duck> {
    const instance = await DuckDBInstance.create(':memory:');
    const connection = await instance.connect();
    await connection.run(
      `CREATE TABLE readings AS SELECT t, round(100 * (${SHAPES[shape]}))::INT / 100 AS v
       FROM range(${START}, ${START + count * stepMs}, ${stepMs}) times(t)`,
    );
    return new Duck(connection, shape, count, stepMs, () => {
      connection.closeSync();
      instance.closeSync();
    });
  }

  async *parts(): AsyncGenerator<Part> {
    for (let start = 0; start < this.count; start += READINGS_PER_PART) {
      const { t, v } = allocateReadings(Math.min(READINGS_PER_PART, this.count - start));
      for (let i = 0; i < t.length; i++) t[i] = this.timeAt(start + i);
      const result = await this.connection.run(
        `SELECT v FROM readings WHERE t BETWEEN ${t[0]} AND ${t.at(-1)}`,
      );
      let at = 0;
      for (let n = 0; n < result.chunkCount; n++) {
        const column = result.getChunk(n).getColumnVector(0);
        for (let i = 0; i < column.itemCount; i++) v[at++] = column.getItem(i) as number;
      }
      yield { metric: this.metric, tags: {}, t, v };
    }
  }

  async saveAsParquet(path: string): Promise<void> {
    await this.connection.run(`COPY readings TO '${path}' (FORMAT parquet)`);
  }

  async rows<Answer = Row>(sql: string): Promise<Answer[]> {
    return (await this.connection.runAndReadAll(sql)).getRows() as Answer[];
  }

  /**
   * The top 100 in SQL that Spark also takes, but for residuals. The peer is handed the samples, and
   * the scores of the sampled rows and of those at the ends, so it only has to score and sort.
   */
  async rankingSql({ on, samples, seed }: Form): Promise<string> {
    const random = seededRandom(`${seed} ${keyOf({ metric: this.metric, tags: {} })}`);
    const drawn = Array.from({ length: samples }, () => samplePositions(this.count, 20, random));
    const positions = [...new Set([...drawn.flat(), 0, 1, this.count - 2, this.count - 1])];
    const known = new Map<number, { v: number; x: number }>();
    for (const position of positions) {
      const around = await this.rows<[number]>(
        `SELECT v FROM readings WHERE t BETWEEN ${this.timeAt(position - 2)} AND ${this.timeAt(position + 2)}`,
      );
      const [values, at] = [Float64Array.from(around.flat()), Math.min(position, 2)];
      known.set(position, {
        v: values[at],
        x: on === 'value' ? values[at] : residualAt(values, at),
      });
    }
    const draws = drawn.map((draw) => Float64Array.from(draw, (at) => known.get(at)!.x).sort());
    const scorer = new SampleScorer(draws);
    const own = [...known].map(([position, { v, x }]) => {
      const score = scorer.score(x, (draw) => drawn[draw].includes(position));
      return `(${this.timeAt(position)}, ${exactly(v)}, ${exactly(score)})`;
    });
    // Repeats in a sample change no distance, and residuals have many.
    const nearest = draws.map(
      (draw) => `least(${[...new Set(draw)].map((x) => `abs(x - ${exactly(x)})`).join()})`,
    );
    return `SELECT t::DOUBLE AS t, v, score FROM (
        SELECT * FROM (
          SELECT t, v, (${nearest.join(' + ')}) / ${samples} AS score
          FROM ${on === 'value' ? '(SELECT t, v, v AS x FROM readings)' : RESIDUALS}
          ORDER BY score DESC, t LIMIT ${100 + positions.length})
        WHERE t NOT IN (${positions.map((position) => this.timeAt(position)).join()})
        UNION ALL VALUES ${own.join()})
      ORDER BY score DESC, t LIMIT 100`;
  }

  private timeAt(position: number): number {
    return START + position * this.stepMs;
  }
}
