// What is done with an uploaded table: it becomes a run's input, or is written back with its labels.
import { setImmediate as otherWork } from 'node:timers/promises';
import Papa from 'papaparse';
import type { TrainedModel } from '#algorithms';
import {
  type TableLabels,
  findColumn,
  findText,
  labelledTable,
  labelsByMethod,
  labelsByModel,
} from '#analyses';
import { type ClassifyTableQuery, InputError, type TrainTableQuery } from '#domain';
import { type Attribute, csvText, formatArff, readDataTable } from '#formats';

type TableFile = Awaited<ReturnType<typeof readDataTable>>;

const ROWS_PER_TURN = 500;

export type TableJob =
  | { kind: 'train'; query: TrainTableQuery }
  | { kind: 'classify'; query: ClassifyTableQuery; model?: TrainedModel };

export interface TableResults {
  train: ReturnType<typeof labelledTable>;
  classify: { format: TableFile['format']; text: string };
}

export async function doTableJob(job: TableJob, chunks: Uint8Array[]) {
  const table = await readDataTable(chunks);
  if (job.kind === 'train') return labelledTable(table, job.query);
  const { model, query } = job;
  const labels = model ? labelsByModel(model, table, query.label) : labelsByMethod(query, table);
  return { format: table.format, text: await withLabels(table, labels) };
}

/** The file's own spelling of a label wins. A label that it lacks is added to its declaration. */
function spell(
  { type, values = [] }: { type: Attribute['type']; values?: string[] },
  label: string,
) {
  if (type === 'numeric') return Number.isFinite(Number(label)) ? Number(label) : label;
  const at = findText(values, label);
  return values[at >= 0 ? at : values.push(label) - 1];
}

/** Fills in each missing label, and adds the column if there is none. */
async function withLabels(table: TableFile, { column, classes, labels }: TableLabels) {
  let at = findColumn(table, column);
  if (at < 0)
    at = table.attributes.push({ name: column, type: 'nominal', values: [...classes] }) - 1;
  const attribute = table.attributes[at];
  const lines = table.format === 'csv' ? table.cells : [];
  if (lines.length > 0) lines[0][at] ??= column;
  let row = 0;
  for (const label of labels) {
    if ((table.rows[row][at] ?? null) === null) {
      const cell = (table.rows[row][at] = spell(attribute, label));
      if (table.format === 'arff' && attribute.type === 'numeric' && typeof cell === 'string')
        throw new InputError(`The numeric attribute ${column} cannot take the label ${label}`);
      if (lines.length > 0) lines[row + 1][at] = safeCell(String(cell));
    }
    if (++row % ROWS_PER_TURN === 0) await otherWork();
  }
  if (table.format === 'arff') return formatArff(table);
  return `${Papa.unparse(lines, { delimiter: table.separator, newline: '\n' })}\n`;
}

/** The other cells go back as they came, but a label was written by whoever trained the model. */
const safeCell = (label: string) =>
  Number.isFinite(Number(label))
    ? label
    : Papa.parse<string[]>(csvText([[label]]), { delimiter: ',' }).data[0][0];
