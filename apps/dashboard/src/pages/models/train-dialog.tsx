import { Checkbox, NativeSelect, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { ModelInfo, Selection } from '#domain';
import { call } from '../../api/client.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { SelectionInput } from '../../ui/selection-input.js';

export const METHODS: Record<ModelInfo['method'], string> = {
  ensemble: 'Ensemble of trees',
  'naive-bayes': 'Naive Bayes',
  c45: 'C4.5 tree',
};

interface Props {
  /** The model to make a new version of. */
  again?: ModelInfo;
  onClose: () => void;
  onStarted: (runId: number) => void;
}

export function TrainDialog({ again, onClose, onStarted }: Props) {
  const [select, setSelect] = useState<Selection>(again?.select ?? {});
  return (
    <FormDialog
      title={again ? 'Train a new version' : 'Train a model'}
      submit="Train"
      size="lg"
      onClose={onClose}
      act={({ model = '', method, verdicts }) =>
        call('post', '/api/v1/runs', {
          body: {
            kind: 'train',
            model,
            select,
            method: method as ModelInfo['method'],
            origins: verdicts ? ['user', 'verdict'] : ['user'],
          },
        })
      }
      onDone={({ id }) => onStarted(id)}
    >
      <TextInput
        name="model"
        label="Name"
        description="A name that is taken gets a new version, which its rules then use."
        defaultValue={again?.name}
        required
        withAsterisk={false}
        data-autofocus
      />
      <Text size="sm">
        It learns from the labelled ranges of these series, and then judges their new readings.
      </Text>
      <SelectionInput value={select} onChange={setSelect} />
      <NativeSelect
        name="method"
        label="Method"
        defaultValue={again?.method}
        data={Object.entries(METHODS).map(([value, label]) => ({ value, label }))}
      />
      <Checkbox name="verdicts" label="Also learn from overruled verdicts" />
    </FormDialog>
  );
}
