// Gives each column below one header its role.
import { InputError, quote, type ImportOptions } from '#domain';
import { isWanted, nameOf, uniqueNames } from '../names.js';
import { commonMark, isNumber, type MissingMarks } from '../numbers.js';
import { checkColumnsExist } from '../refusals.js';
import { clean, type Row } from '../rows.js';
import { ValueColumn } from './value-column.js';

export interface Columns {
  names: string[];
  /** In a long table, the column that names each row's metric. */
  series?: number;
  tags: { at: number; name: string }[];
  /** In a long table, the main column's metric is the series name; others add their own name. */
  values: { at: number; isMain: boolean; column: ValueColumn }[];
  /** Columns whose every cell may tell rows apart, and unread ones whose text may. */
  ids: number[];
  unread: number[];
}

const TAG_NAME =
  /^(station|site|host|hostname|instance|room|device|sensor|location|node|logger|series)([ _-]?(id|no|code|number))?$/i;
const ID_NAME =
  /(?<![A-Za-z])(id|ID)$|[a-z_]I[dD]$|^Id$|[Ss]erial|^([Ww]ell|[Pp]robe|[Cc]hannel|[Mm]eter)$/;
const VALUE_NAME = /^_?(value|val|reading|result|wert|valeur|valor)$/i;
const SERIES_NAMES = [
  /^_?(metric|variable|parameter|field)([ _]?name)?$/i,
  /^_?(series|measurement)([ _]?name)?$/i,
  /^(name|sensor|channel)$/i,
];

export function columnNames({ cells }: Row): string[] {
  const names = cells.map((cell, at) => nameOf(at === 0 ? cell.replace(/^#\s+(?=\S)/, '') : cell));
  names.length = names.findLastIndex((name) => name !== '') + 1;
  // An unnamed first column is a data frame's index.
  return uniqueNames(names.map((name, at) => name || (at === 0 ? '' : `column ${at + 1}`)));
}

export function assignColumns(
  names: string[],
  timePositions: number[],
  sample: Row[],
  separator: string,
  marks: MissingMarks,
  options: ImportOptions,
): Columns {
  const { seriesColumn, tagColumns } = options;
  checkColumnsExist('--series-column', seriesColumn ? [seriesColumn] : [], names);
  checkColumnsExist('--tag-columns', tagColumns, names);
  let free = names
    .map((name, at) => ({ name, at, texts: sample.map((row) => clean(row.cells[at])) }))
    .filter(({ at }) => !timePositions.includes(at));

  const main = free.find(({ name }) => VALUE_NAME.test(name));
  const usable = free.filter(
    ({ name }) => !tagColumns?.includes(name) && !options.skipColumns?.includes(name),
  );
  const series = seriesColumn
    ? free.find(({ name }) => name === seriesColumn)
    : main && SERIES_NAMES.flatMap((known) => usable.filter(({ name }) => known.test(name))).at(0);

  // `sensor` or `room` may also head readings.
  const sources = usable.filter(({ name, texts }) => {
    const isMeasured = texts.some((text) => isNumber(text) && /[.,]/.test(text));
    const isAskedFor = options.columns?.includes(name) && texts.some(isNumber);
    return TAG_NAME.test(name) && !isMeasured && !isAskedFor;
  });
  const tags = free.flatMap((column) => {
    const { name, at } = column;
    if (column === series) return [];
    if (tagColumns?.includes(name)) return [{ at, name }];
    const isReplaced = Object.hasOwn(options.tag, name.toLowerCase());
    return sources.includes(column) && !isReplaced ? [{ at, name: name.toLowerCase() }] : [];
  });
  const repeated = tags.find(({ name }) => Object.hasOwn(options.tag, name));
  if (repeated) throw new InputError(`${quote(repeated.name)} is both a --tag and a tag column`);
  const tagNames = uniqueNames(tags.map(({ name }) => name));

  free = free.filter((column) => column !== series && !tags.some(({ at }) => at === column.at));
  const wanted = free.filter(
    (column) => column.name !== '' && isWanted(column.name, options) && !sources.includes(column),
  );
  const shown = commonMark(wanted.flatMap(({ texts }) => texts));
  const hints = { given: options.decimal, shown, separator };
  const numeric = free.filter(({ texts }) => texts.some(isNumber));
  const mainAt = (main ?? (numeric.length === 1 ? numeric[0] : undefined))?.at;
  return {
    names,
    series: series?.at,
    tags: tags.map(({ at }, i) => ({ at, name: tagNames[i] })),
    values: wanted.map(({ name, at, texts }) => {
      return { at, isMain: at === mainAt, column: new ValueColumn(name, texts, hints, marks) };
    }),
    ids: free
      .filter((column) => sources.includes(column) || ID_NAME.test(column.name))
      .map(({ at }) => at),
    unread: free.filter((column) => !wanted.includes(column)).map(({ at }) => at),
  };
}
