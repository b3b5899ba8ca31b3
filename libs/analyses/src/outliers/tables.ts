// A subject's readings as rows, with a column for each series.
import { RESIDUAL_REACH, type Stretch, residualAt, residuals } from '#algorithms';
import {
  type RankRequest,
  type Readings,
  type Snapshot,
  firstAtOrAfter,
  ranksResiduals,
} from '#domain';
import { cutsIn } from '../rank/spans.js';
import { type SeriesIndex, readWindows, widen } from '../series-index.js';
import { SCREEN_READINGS, type ScreenWindow, screenWindow } from './screen.js';
import { type Piece, countOf, tableRows } from './subjects.js';

export interface Table {
  piece: Piece;
  /** The lead series' window, and its readings. */
  window: ScreenWindow;
  around: Readings;
  t: Float64Array;
  v: Float64Array[];
  /** What is scored: the values, or their residuals. */
  x: Float64Array[];
}

/** The positions that hold the readings between two times, and the next one on each side. */
function positionsAround(index: SeriesIndex, first: number, last: number): Stretch {
  const start = index.blocks.find((block) => block.last >= first)?.start ?? index.count;
  const end = index.blocks.find((block) => block.first > last)?.start ?? index.count;
  return widen({ index, start, end }, 1);
}

/**
 * Gives each of the lead's times the reading of every other series that stands for it, and drops a
 * row that lacks one. A reading stands for half the step to its nearer neighbour, either way.
 */
async function align(snapshot: Snapshot, table: Table, isResidual: boolean): Promise<Table> {
  const { members, lead } = table.piece.subject;
  const { t } = table;
  const columnsOf = ([own]: Float64Array[]) =>
    members.map((member) => (member === lead ? own : t.map(() => NaN)));
  const [v, x] = [columnsOf(table.v), columnsOf(table.x)];
  const windows = members.flatMap((member, column) => {
    if (member === lead) return [];
    const { index } = member;
    const { start, end } = positionsAround(index, t[0], t[t.length - 1]);
    const size = 4 * SCREEN_READINGS;
    return Array.from({ length: Math.ceil((end - start) / size) }, (_, n) => {
      const own = { start: start + n * size, end: Math.min(start + (n + 1) * size, end) };
      return { ...widen({ index, ...own }, RESIDUAL_REACH), own, column };
    });
  });
  for await (const page of readWindows(snapshot, windows)) {
    for (const [{ start, own, column }, other] of page) {
      let row = -1;
      for (let i = own.start - start; i < own.end - start; i++) {
        const time = other.t[i];
        const before = i > 0 ? time - other.t[i - 1] : Infinity;
        const after = i + 1 < other.t.length ? other.t[i + 1] - time : Infinity;
        const reach = other.t.length > 1 ? Math.min(before, after) / 2 : 0;
        if (row < 0) row = firstAtOrAfter(t, time - reach);
        for (; row < t.length && t[row] < time + Math.max(reach, 1); row++) {
          if (t[row] < time - reach) continue;
          v[column][row] = other.v[i];
          x[column][row] = isResidual ? residualAt(other.v, i) : other.v[i];
        }
      }
    }
  }
  const isWhole = new Uint8Array(t.length).fill(1);
  for (const column of v)
    for (let row = 0; row < t.length; row++) if (Number.isNaN(column[row])) isWhole[row] = 0;
  const keep = (column: Float64Array) =>
    isWhole.includes(0) ? column.filter((_, row) => isWhole[row]) : column;
  return { ...table, t: keep(t), v: v.map(keep), x: x.map(keep) };
}

export async function* readTables(
  request: RankRequest,
  snapshot: Snapshot,
  pieces: Piece[],
): AsyncGenerator<Table> {
  const isResidual = ranksResiduals(request);
  const windows = pieces.flatMap((piece) => {
    const { subject } = piece;
    const cuts = cutsIn(piece, tableRows(subject), countOf(subject));
    return Array.from(cuts, (own) => ({ ...screenWindow(subject.lead.index, own), piece }));
  });
  for await (const page of readWindows(snapshot, windows)) {
    for (const [window, around] of page) {
      const [start, end] = [window.own.start - window.start, window.own.end - window.start];
      const v = around.v.subarray(start, end);
      const x = isResidual ? residuals(around.v, start, end) : v;
      const table = {
        piece: window.piece,
        window,
        around,
        t: around.t.subarray(start, end),
        v: [v],
        x: [x],
      };
      yield window.piece.subject.members.length > 1
        ? await align(snapshot, table, isResidual)
        : table;
    }
  }
}
