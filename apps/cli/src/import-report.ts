import type { ImportReport } from '#domain';
import { formatSeries } from '#domain/light';
import { count, plural, printable, table, time } from './output.js';

const LISTED = 50;
const LISTED_LINES = 5;

function describeCounts(report: ImportReport): string[] {
  const meanings = {
    missing: 'cells with no reading',
    duplicated: "a series' time again; the last is kept",
    refused: 'rows or cells that cannot be read',
  };
  return (['missing', 'duplicated', 'refused'] as const).map((kind) => {
    const lines = report.lines[kind];
    const more = lines.length > LISTED_LINES ? ', …' : '';
    const where = `line${lines.length > 1 ? 's' : ''} ${lines.slice(0, LISTED_LINES).join(', ')}${more}`;
    return `${count(report[kind])} ${kind}${lines.length > 0 ? ` (${meanings[kind]}): ${where}` : ''}`;
  });
}

function listed(headings: string[], rows: Parameters<typeof table>[1]): string {
  const more = rows.length > LISTED ? `\nand ${count(rows.length - LISTED)} more` : '';
  return table(headings, rows.slice(0, LISTED)) + more;
}

export function describeImport(report: ImportReport, isPreview: boolean): string {
  const { format, readings, columns, series, refusals, notes } = report;
  const total = `${plural(readings, 'reading')} in ${count(series.length)} series`;
  const headline = isPreview
    ? `Read as ${format}: ${total}. Nothing was stored.`
    : `Stored ${total}.`;
  const short = (value: number) => Number(value.toPrecision(7));
  const rows = series.map((one) => {
    const { unit, first, last, min, max, flags } = one;
    return [
      formatSeries(one),
      unit,
      one.readings,
      time(first),
      time(last),
      short(min),
      short(max),
      flags?.join(' '),
    ];
  });
  const hasFlags = series.some(({ flags }) => flags);
  const headings = [
    'series',
    'unit',
    'readings',
    'first',
    'last',
    'min',
    'max',
    hasFlags ? 'flags' : '',
  ];
  const roles = columns.map(({ name, role }) => [name, role]);
  return [
    [headline, ...describeCounts(report), ...refusals.map((text) => `  ${printable(text)}`)].join(
      '\n',
    ),
    isPreview && roles.length > 0 ? listed(['column', 'read as'], roles) : '',
    listed(headings, rows),
    notes.map(printable).join('\n'),
  ]
    .filter((part) => part !== '')
    .join('\n\n');
}
