import { type Sql, rowSet } from '../sql.js';
import { ENTRY_COLUMNS, type PlacedBatch, toEntries } from './entries.js';

const ENTRIES = rowSet('e', ENTRY_COLUMNS);
const READINGS_PER_COMMIT = 500_000;
/** A commit's fixed cost is about that of 4,000 readings. Below this size, it is worth sharing. */
const SMALL_COMMIT = 40_000;
/** How long a commit may wait for the next write, and for all of them. */
const MAX_PAUSE_MS = 5;
const MAX_GATHER_MS = 10;

/** A reader that has seen entry n has seen every entry before it: see take_seqs. */
const APPEND = `
  WITH appended AS (
    INSERT INTO write_log (seq, ${ENTRIES.names})
    SELECT take_seqs(partition, 1), ${ENTRIES.names} FROM ${ENTRIES.from} ORDER BY nth
  )
  SELECT pg_notify('log', '') WHERE EXISTS (SELECT FROM rules)`;

interface Waiting extends PlacedBatch {
  resolve(): void;
  reject(error: unknown): void;
}

/** Appends to the write log. Writes that arrive during one commit share the next. */
export class LogWriter {
  private readonly waiting: Waiting[] = [];
  private waitingReadings = 0;
  private committing = false;
  /** How many writes were under way when the last commit ended. Their senders will soon be back. */
  private senders = 0;
  private lastCommitMs = 0;
  private onWrite: (() => void) | undefined;

  constructor(private readonly db: Sql) {}

  /** Resolves once the readings are committed. */
  write({ batch, places }: PlacedBatch): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ batch, places, resolve, reject });
      this.waitingReadings += batch.length;
      this.onWrite?.();
      if (!this.committing) void this.commitAll();
    });
  }

  private isWorthWaiting(): boolean {
    return this.waiting.length < this.senders && this.waitingReadings < SMALL_COMMIT;
  }

  /**
   * Gives the other senders a moment to join a small commit. A lone sender never waits, and the wait
   * ends with any pause as long as the commit that it may save.
   */
  private gather(): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.onWrite = undefined;
        resolve();
      };
      const timer = setTimeout(end, Math.min(this.lastCommitMs, MAX_PAUSE_MS));
      const lastChanceAt = performance.now() + MAX_GATHER_MS - MAX_PAUSE_MS;
      this.onWrite = () => {
        if (!this.isWorthWaiting()) end();
        else if (performance.now() < lastChanceAt) timer.refresh();
      };
    });
  }

  private async commitAll(): Promise<void> {
    this.committing = true;
    while (this.waiting.length > 0) {
      if (this.isWorthWaiting()) await this.gather();
      let readings = 0;
      const full = this.waiting.findIndex(
        ({ batch }) => (readings += batch.length) >= READINGS_PER_COMMIT,
      );
      const group = this.waiting.splice(0, full < 0 ? Infinity : full + 1);
      this.waitingReadings -= readings;
      const startedAt = performance.now();
      try {
        const entries = toEntries(group);
        if (entries.length > 0) await this.db.query(APPEND, ENTRIES.values(entries));
        for (const write of group) write.resolve();
      } catch (error) {
        for (const write of group) write.reject(error);
      }
      this.lastCommitMs = performance.now() - startedAt;
      this.senders = group.length + this.waiting.length;
    }
    this.committing = false;
  }
}
