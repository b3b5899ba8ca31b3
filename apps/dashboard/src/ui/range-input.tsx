import { Button, Popover, SimpleGrid, Stack } from '@mantine/core';
import { IconClock } from '@tabler/icons-react';
import { useState } from 'react';
import { ErrorNote } from './error-note.js';
import { formatTime } from './format.js';
import { type Period, timesOf } from './period.js';
import { useRangeFields } from './range-fields.js';
import { useZone } from './time.js';

const PRESETS = new Map([
  ['1h', 'Last hour'],
  ['6h', 'Last 6 hours'],
  ['1d', 'Last 24 hours'],
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['90d', 'Last 90 days'],
  ['365d', 'Last 365 days'],
  [undefined, 'All time'],
]);

/** Every key is there, so that spreading a choice over a URL's search clears the one before. */
const ALL_TIME: Period = { from: undefined, to: undefined, last: undefined };

interface Props {
  value: Period;
  onChange: (value: Period) => void;
}

function describe({ from, to, last }: Period, zone: string): string {
  if (last || (from ?? to) === undefined) return PRESETS.get(last) ?? `Last ${last}`;
  const textOf = (at: number | undefined, open: string) =>
    at === undefined ? open : formatTime(at, zone).slice(0, 19);
  return `${textOf(from, 'The start')} to ${textOf(to, 'the end')}`;
}

function Choices({ value, onChange }: Props) {
  const [now] = useState(() => new Date().setSeconds(0, 0));
  const { fields, read } = useRangeFields(timesOf(value, now));
  const [error, setError] = useState<unknown>();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        try {
          onChange({ ...ALL_TIME, ...read(Object.fromEntries(new FormData(event.currentTarget))) });
        } catch (thrown) {
          setError(thrown);
        }
      }}
    >
      <Stack gap="xs">
        <SimpleGrid cols={2} spacing={4}>
          {[...PRESETS].map(([last, label]) => (
            <Button
              key={label}
              variant="default"
              size="xs"
              onClick={() => onChange({ ...ALL_TIME, last })}
            >
              {label}
            </Button>
          ))}
        </SimpleGrid>
        {fields}
        <ErrorNote error={error} />
        <Button type="submit">Apply</Button>
      </Stack>
    </form>
  );
}

/** A button that names a period, and opens presets and exact times. */
export function RangeInput({ value, onChange }: Props) {
  const [opened, setOpened] = useState(false);
  const text = describe(value, useZone());
  return (
    <Popover opened={opened} onChange={setOpened} width={290} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button
          variant="default"
          size="xs"
          maw="100%"
          aria-label={`Time range: ${text}`}
          leftSection={<IconClock size={15} />}
          onClick={() => setOpened(!opened)}
        >
          {text}
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Choices
          value={value}
          onChange={(chosen) => {
            setOpened(false);
            onChange(chosen);
          }}
        />
      </Popover.Dropdown>
    </Popover>
  );
}
