import { TextInput } from '@mantine/core';
import { Temporal } from 'temporal-polyfill';
import { type TimeRange, quote } from '#domain/light';
import { formatTime } from './format.js';
import { useZone } from './time.js';

function parseTime(text: string, zone: string): number {
  try {
    const time = /[ T].*[Z+-]/i.test(text)
      ? Temporal.Instant.from(text)
      : Temporal.PlainDateTime.from(text).toZonedDateTime(zone);
    return time.epochMilliseconds;
  } catch {
    throw new Error(`${quote(text)} is not a time such as 2024-05-01 or 2024-05-01 14:30.`);
  }
}

/** A form's `from` and `to` fields in the shown zone, and `read`, which throws on a wrong entry. */
export function useRangeFields(first: Partial<TimeRange>) {
  const zone = useZone();
  const textOf = (at?: number) => (at === undefined ? '' : formatTime(at, zone));
  const field = (name: keyof TimeRange, label: string) => (
    <TextInput
      name={name}
      label={`${label} (${zone})`}
      placeholder="2024-05-01 14:30"
      defaultValue={textOf(first[name])}
      autoComplete="off"
      required
      withAsterisk={false}
    />
  );
  return {
    fields: (
      <>
        {field('from', 'From')}
        {field('to', 'Until')}
      </>
    ),
    read: (texts: { from?: string; to?: string }): TimeRange => {
      const [from, to] = (['from', 'to'] as const).map((name) => {
        const [text, was] = [texts[name]?.trim() ?? '', first[name]];
        // When clocks go back, one text stands for two times.
        return was !== undefined && text === textOf(was) ? was : parseTime(text, zone);
      });
      if (from >= to) throw new Error('The end must be after the start.');
      return { from, to };
    },
  };
}
