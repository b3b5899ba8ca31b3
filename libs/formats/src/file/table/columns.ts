// Gives each column below one header its role.
import { InputError, quote, type ImportOptions } from '#domain';
import { isWanted, nameOf, uniqueNames } from '../names.js';
import { MISSING_MARKS, MissingMarks, commonMark, isNumber } from '../numbers.js';
import { checkColumnsExist } from '../refusals.js';
import { clean, type Row } from '../rows.js';
import type { Dialect } from './dialect.js';
import { type Layout, isUnits } from './layout.js';
import { isUnit, unitInName } from './units.js';
import { ValueColumn } from './value-column.js';

export interface Value {
  at: number;
  /** In a long table, the main column's metric is the series name; others add their own name. */
  isMain: boolean;
  column: ValueColumn;
  unit?: string;
  /** The columns that give each row's unit and quality flags. */
  unitAt?: number;
  flagsAt?: number;
}

export interface Columns {
  names: string[];
  /** In a long table, the column that names each row's metric. */
  series?: number;
  tags: { at: number; name: string }[];
  /** In Stillwell's own exports, the column that holds all tags as JSON. */
  allTags?: number;
  values: Value[];
  /** Columns whose every cell may tell rows apart, and unread ones whose text may. */
  ids: number[];
  unread: number[];
  marks: MissingMarks;
}

export interface TableSettings {
  separator: string;
  dialect: Dialect;
  options: ImportOptions;
}

interface Column {
  name: string;
  at: number;
  texts: string[];
}

const SAMPLE_CELLS = 20_000;
const TAG_NAME =
  /^(station|site|host|hostname|instance|room|device|sensor|location|node|logger|series)([ _-]?(id|no|code|number))?$/i;
const ID_NAME =
  /(?<![A-Za-z])(id|ID)$|[a-z_]I[dD]$|^Id$|[Ss]erial|^([Ww]ell|[Pp]robe|[Cc]hannel|[Mm]eter)$/;
const ROW_NUMBER_NAME = /^(|#|Line ?#|Anz\.|N\.?[º°]|RECORD|RECNBR|Unnamed: 0)$/i;
export const VALUE_NAME = /^_?(value|val|reading|result|wert|valeur|valor)$/i;
const SERIES_NAMES = [
  /^_?(metric|variable|parameter|field)([ _]?name)?$/i,
  /^_?(series|measurement)([ _]?name)?$/i,
  /^(name|sensor|channel|topic|entity_id)$/i,
];
const FLAGS_NAME =
  /^(?:(?:f|q|qc|qf|flag)_(.+)|(.*?)[_ .-]?(?:cd|qual|qualifiers?|flags?|qc|qf))$/i;

export function columnNames({ cells }: Row): string[] {
  const names = cells.map((cell, at) => nameOf(at === 0 ? cell.replace(/^#\s+(?=\S)/, '') : cell));
  names.length = names.findLastIndex((name) => name !== '') + 1;
  // An unnamed first column is a data frame's index.
  return uniqueNames(names.map((name, at) => name || (at === 0 ? '' : `column ${at + 1}`)));
}

const isMeasured = ({ texts }: Column) => texts.some((text) => isNumber(text) && /[.,]/.test(text));

/** By the name of a column, the one that holds its quality flags, as `flow_cd` does for `flow`. */
function findFlags(free: Column[], longMain: Column | undefined, options: ImportOptions) {
  const names = new Map(free.map(({ name }) => [name.toLowerCase(), name]));
  const flags = new Map<string, Column>();
  for (const column of free) {
    const match = FLAGS_NAME.exec(column.name);
    const stem = match && (match[1] || match[2]);
    const of = stem ? names.get(stem.toLowerCase()) : match && longMain?.name;
    const isAskedFor = options.columns?.includes(column.name) && column.texts.some(isNumber);
    const isCodes = column.name === 'flags' || !isMeasured(column);
    if (of && isCodes && !isAskedFor) flags.set(of, column);
  }
  return flags;
}

function findTags(free: Column[], sources: Column[], options: ImportOptions): Columns['tags'] {
  const tags = free.flatMap((column) => {
    const { name, at } = column;
    if (options.tagColumns?.includes(name)) return [{ at, name }];
    const isReplaced = Object.hasOwn(options.tag, name.toLowerCase());
    return sources.includes(column) && !isReplaced ? [{ at, name: name.toLowerCase() }] : [];
  });
  const repeated = tags.find(({ name }) => Object.hasOwn(options.tag, name));
  if (repeated) throw new InputError(`${quote(repeated.name)} is both a --tag and a tag column`);
  const names = uniqueNames(tags.map(({ name }) => name));
  return tags.map(({ at }, i) => ({ at, name: names[i] }));
}

function unitOf({ name, at }: Column, { subheadings }: Layout, dialect: Dialect) {
  const row = dialect.hasUnitsRow
    ? subheadings.at(0)
    : subheadings.find((one) => isUnits(one) || isUnit(clean(one.cells[at])));
  const below = nameOf(row?.cells[at]).replace(/^[[(](.*)[\])]$|^-+$/, '$1');
  return dialect.unitOf ? dialect.unitOf(name) : below || unitInName(name);
}

export function assignColumns(
  layout: Layout,
  timePositions: number[],
  { separator, dialect, options }: TableSettings,
): Columns {
  const names = columnNames(layout.header);
  const { seriesColumn, tagColumns } = options;
  checkColumnsExist('--series-column', seriesColumn ? [seriesColumn] : [], names);
  checkColumnsExist('--tag-columns', tagColumns, names);
  const sample = layout.sample.slice(0, Math.ceil(SAMPLE_CELLS / names.length));
  const all = names
    .map((name, at): Column => ({ name, at, texts: sample.map((row) => clean(row.cells[at])) }))
    .filter(({ at }) => !timePositions.includes(at));
  const usable = all.filter(
    ({ name }) => !tagColumns?.includes(name) && !options.skipColumns?.includes(name),
  );

  // Home Assistant calls its values `state`, which elsewhere is one column among many.
  const valueLike = all.filter(
    ({ name }) => VALUE_NAME.test(name) || (name === 'state' && names.includes('entity_id')),
  );
  const named = valueLike.find(({ texts }) => texts.some(isNumber)) ?? valueLike.at(0);
  const series = seriesColumn
    ? all.find(({ name }) => name === seriesColumn)
    : named && SERIES_NAMES.flatMap((known) => usable.filter(({ name }) => known.test(name))).at(0);
  const numeric = all.filter((column) => column !== series && column.texts.some(isNumber));
  const main = named ?? (numeric.length === 1 ? numeric[0] : undefined);
  const allTags =
    series && usable.find(({ name, texts }) => name === 'tags' && texts[0][0] === '{');
  const units = usable.find(
    ({ name, texts }) =>
      /^units?$/i.test(name) &&
      (allTags || ((series || texts.some(isUnit)) && !texts.some(isNumber))),
  );
  const flags = findFlags(usable, series && main, options);
  const roles = new Set([series, allTags, main && units, ...flags.values()]);

  // `sensor` or `room` may also head readings.
  const sources = usable.filter((column) => {
    const isAskedFor = options.columns?.includes(column.name) && column.texts.some(isNumber);
    return TAG_NAME.test(column.name) && !isMeasured(column) && !isAskedFor;
  });
  const tags = findTags(
    all.filter((column) => column !== series),
    sources,
    options,
  );
  const free = all.filter(
    (column) => !roles.has(column) && !tags.some(({ at }) => at === column.at),
  );
  // Influx's CSV numbers its tables.
  const isCounter = (name: string) =>
    ROW_NUMBER_NAME.test(name) || (name === 'table' && main?.name === '_value');
  const wanted = free.filter(
    (column) =>
      isWanted(column.name, options) &&
      (options.columns || !isCounter(column.name)) &&
      !sources.includes(column),
  );

  // In an export, -9999 is a value that was stored.
  const usualMarks = [...(allTags ? [] : MISSING_MARKS), ...(options.missing ?? [])];
  const marks = new MissingMarks(usualMarks);
  const shown = commonMark(wanted.flatMap(({ texts }) => texts));
  const hints = { given: options.decimal, shown, separator };
  const values = wanted.map((one): Value => {
    const own =
      dialect.missingIn && new MissingMarks([...usualMarks, ...dialect.missingIn(one.name)]);
    const column = new ValueColumn(one.name, one.texts, hints, own ?? marks);
    const unit = column.suffix ?? unitOf(one, layout, dialect);
    const unitAt = one === main ? units?.at : undefined;
    return {
      at: one.at,
      isMain: one === main,
      column,
      unit,
      unitAt,
      flagsAt: flags.get(one.name)?.at,
    };
  });
  const read = new Set(wanted);
  return {
    names,
    series: series?.at,
    tags,
    allTags: allTags?.at,
    values,
    ids: free
      .filter((column) => sources.includes(column) || ID_NAME.test(column.name))
      .map(({ at }) => at),
    unread: free.filter((column) => !read.has(column)).map(({ at }) => at),
    marks,
  };
}
