import { Group } from '@mantine/core';
import { useState } from 'react';
import { call } from '../../api/client.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { type Period, timesOf } from '../../ui/period.js';
import { RangeInput } from '../../ui/range-input.js';
import { useFollow } from './run-button.js';
import { useRunFields } from './run-fields.js';

export function StartDialog({ onClose }: { onClose: () => void }) {
  const { fields, read } = useRunFields();
  const [period, setPeriod] = useState<Period>({});
  return (
    <FormDialog
      title="Start a run"
      submit="Start"
      size="lg"
      onClose={onClose}
      onDone={useFollow()}
      act={async (filled) =>
        call('post', '/api/v1/runs', { body: { ...timesOf(period, Date.now()), ...read(filled) } })
      }
    >
      {fields}
      <Group>
        <RangeInput value={period} onChange={setPeriod} />
      </Group>
    </FormDialog>
  );
}
