import { NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type Answer, call, withId } from '../../api/client.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { useZone } from '../../ui/time.js';
import { ZoneSelect } from '../../ui/zone-select.js';
import { useRunFields } from './run-fields.js';

export type Schedule = Answer<'get', '/api/v1/schedules/{id}'>;

export function ScheduleDialog({ old, onClose }: { old?: Schedule; onClose: () => void }) {
  const { fields, read } = useRunFields(old?.run);
  const [timing, setTiming] = useState(old?.cron ? 'cron' : 'every');
  const shownZone = useZone();
  const [timezone, setTimezone] = useState(old?.timezone ?? shownZone);
  const save = async (filled: Record<string, string | undefined>) => {
    const { name, every, cron, covers, keep } = filled;
    const body = {
      name,
      every,
      cron,
      timezone,
      window: covers,
      keep: Number(keep),
      paused: old?.paused,
      run: read(filled),
    };
    return old
      ? call('put', '/api/v1/schedules/{id}', { ...withId(old.id), body })
      : call('post', '/api/v1/schedules', { body });
  };
  const needed = { required: true, withAsterisk: false };
  return (
    <FormDialog
      title={old?.name ?? 'Schedule a run'}
      submit="Save"
      done="Scheduled."
      size="lg"
      act={save}
      onClose={onClose}
    >
      {fields}
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
        <TextInput
          name="name"
          label="Name"
          placeholder="Its findings go by this"
          defaultValue={old?.name}
        />
        <TextInput
          name="covers"
          label="Each run covers the last"
          placeholder="All time, or such as 1d"
          defaultValue={old?.window}
        />
        <NativeSelect
          label="Repeat"
          data={[
            { value: 'every', label: 'At an interval' },
            { value: 'cron', label: 'By a cron expression' },
          ]}
          value={timing}
          onChange={({ target }) => setTiming(target.value)}
        />
        {timing === 'every' ? (
          <TextInput name="every" label="Every" {...needed} defaultValue={old?.every ?? '1h'} />
        ) : (
          <>
            <TextInput
              name="cron"
              label="Cron expression"
              {...needed}
              defaultValue={old?.cron ?? '0 6 * * *'}
            />
            <ZoneSelect
              label="In the time zone"
              value={timezone}
              onChange={(zone) => setTimezone(zone!)}
            />
          </>
        )}
        <TextInput
          name="keep"
          type="number"
          min={1}
          label="Runs to keep"
          {...needed}
          defaultValue={old?.keep ?? 20}
        />
      </SimpleGrid>
    </FormDialog>
  );
}
