// The server names what it needs to know as the CLI spells it, such as `--date-order`.
import { Autocomplete, Checkbox, NativeSelect, TagsInput } from '@mantine/core';
import { useZone } from '../../ui/time.js';
import type { Options } from './upload.js';

export type OptionName = keyof Options;

interface Field {
  label: string;
  kind: 'text' | 'list' | 'switch' | Record<string, string>;
  hint?: string;
  suggests?: 'columns' | 'zones';
}

const FIELDS: Record<OptionName, Field> = {
  tag: { label: 'Tags', kind: 'list', hint: 'Such as station=mill' },
  timezone: {
    label: 'Time zone',
    kind: 'text',
    hint: 'Such as Europe/Berlin or -08:00',
    suggests: 'zones',
  },
  dateOrder: {
    label: 'Date order',
    kind: { dmy: 'Day, month, year', mdy: 'Month, day, year', ymd: 'Year, month, day' },
  },
  timeColumns: { label: 'Time columns', kind: 'list', suggests: 'columns' },
  timeUnit: {
    label: 'Time unit',
    kind: {
      s: 'Seconds since 1970',
      ms: 'Milliseconds',
      us: 'Microseconds',
      ns: 'Nanoseconds',
      excel: 'Spreadsheet days',
    },
  },
  decimal: { label: 'Decimal mark', kind: { point: 'Point', comma: 'Comma' } },
  missing: { label: 'Marks for no reading', kind: 'list', hint: 'Such as 7999' },
  columns: { label: 'Only these columns', kind: 'list', suggests: 'columns' },
  skipColumns: { label: 'Columns to leave out', kind: 'list', suggests: 'columns' },
  seriesColumn: { label: 'Metric column', kind: 'text', suggests: 'columns' },
  tagColumns: { label: 'Tag columns', kind: 'list', suggests: 'columns' },
  rename: { label: 'Rename metrics', kind: 'list', hint: 'Such as Temp*=temperature' },
  sheet: { label: 'Sheet', kind: 'text' },
  encoding: { label: 'Encoding', kind: 'text', hint: 'Such as windows-1251' },
  keepLast: { label: 'Keep the last row of each time', kind: 'switch' },
  strict: { label: 'Refuse the file for one bad cell', kind: 'switch' },
  overwrite: { label: 'Overwrite stored values', kind: 'switch' },
};

export const OPTION_NAMES = Object.keys(FIELDS) as OptionName[];

const BY_FLAG = new Map(
  OPTION_NAMES.map((name) => [`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`, name]),
);
/** Quoted text is the file's own, and is passed over. */
const FLAGS = /"(?:[^"\\]|\\.)*"|(--[a-z-]+)=?/g;

export const optionsIn = (message: string) =>
  [...message.matchAll(FLAGS)].flatMap(([, flag]) => BY_FLAG.get(flag) ?? []);

/** The message, with each option named as its field is. */
export const reworded = (message: string) =>
  message.replace(FLAGS, (text, flag: string) => {
    const name = BY_FLAG.get(flag);
    return name ? `“${FIELDS[name].label}”${text.endsWith('=') ? ' ' : ''}` : text;
  });

interface Props {
  name: OptionName;
  options: Options;
  columns: string[];
  onChange: (changed: Options) => void;
}

export function OptionField({ name, options, columns, onChange }: Props) {
  const { label, kind, hint, suggests } = FIELDS[name];
  const zone = useZone();
  const value = options[name];
  const set = (to: string | string[] | boolean) =>
    onChange({ [name]: to === false || (to !== true && to.length === 0) ? undefined : to });
  const data = suggests && [
    ...new Set(
      suggests === 'zones'
        ? [zone, 'UTC', ...Intl.supportedValuesOf('timeZone')]
        : columns.filter(Boolean),
    ),
  ];
  const typed = { label, placeholder: value ? undefined : hint, data, limit: 50 };

  if (kind === 'switch')
    return (
      <Checkbox
        label={label}
        checked={value === true}
        onChange={(event) => set(event.currentTarget.checked)}
      />
    );
  if (kind === 'list')
    return (
      <TagsInput {...typed} splitChars={[]} value={(value ?? []) as string[]} onChange={set} />
    );
  if (kind === 'text')
    return <Autocomplete {...typed} value={String(value ?? '')} onChange={set} />;
  return (
    <NativeSelect
      label={label}
      data={Object.entries({ '': 'As the file shows', ...kind }).map(([value, label]) => ({
        value,
        label,
      }))}
      value={String(value ?? '')}
      onChange={(event) => set(event.currentTarget.value)}
    />
  );
}
