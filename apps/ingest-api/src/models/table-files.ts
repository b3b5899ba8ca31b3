// Uploaded tables: read within limits, and written back with their labels.
import { setImmediate as otherWork } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import Papa from 'papaparse';
import { type TableLabels, findColumn, findText } from '#analyses';
import { FAULT_LIMITS, InputError } from '#domain';
import { type Attribute, csvText, formatArff, readDataTable } from '#formats';
import { bodyChunks } from '../http/body.js';

type TableFile = Awaited<ReturnType<typeof readDataTable>>;

const ROWS_PER_TURN = 500;
const LINE_END = 10;
const SEPARATORS = new Uint8Array(256);
for (const byte of Buffer.from(',;\t|\n\r')) SEPARATORS[byte] = 1;

/** A table is held whole, and its cells take far more memory than their text. */
async function* limited(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { tableRows, tableCells } = FAULT_LIMITS;
  let rows = 0;
  let cells = 0;
  for await (const chunk of chunks) {
    for (let i = 0; i < chunk.length; i++) {
      if (chunk[i] === LINE_END) rows++;
      cells += SEPARATORS[chunk[i]];
    }
    if (rows > tableRows || cells > tableCells) {
      throw new InputError(
        `A table may have up to ${tableRows} lines and ${tableCells} cells. Import larger data as readings.`,
        'too-large',
      );
    }
    yield chunk;
  }
}

export const readTable = (request: FastifyRequest) =>
  readDataTable(limited(bodyChunks(request, FAULT_LIMITS.tableBytes)));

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
export async function withLabels(table: TableFile, { column, classes, labels }: TableLabels) {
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
