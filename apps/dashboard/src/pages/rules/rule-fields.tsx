import { NativeSelect, Stack, TextInput, Textarea } from '@mantine/core';
import { Fragment } from 'react';
import { capitalised } from '../../ui/format.js';
import { More } from '../../ui/more.js';
import { SelectionInput } from '../../ui/selection-input.js';
import { Band, ConditionFields, kindOf } from './condition-fields.js';
import { type Draft, JSON_FIELDS } from './draft.js';
import { NumberField, TextField } from './inputs.js';
import { PresetFields } from './preset-fields.js';

const DURATIONS = [
  ['maxHold', 'Hold a doubted breach for at most', 'By the cadence of each series'],
  ['clearFor', 'End only after being clear for', 'Longer if it flaps'],
  ['for', 'Weigh nothing, and send whatever lasts', 'Such as 10m'],
] as const;

const EXAMPLES = {
  sensor: '{ "range": { "max": 1000 } }',
  overrides: '[{ "tags": { "station": "intake" }, "when": { "above": 10 } }]',
};

export function RuleFields({
  draft,
  onChange,
}: {
  draft: Draft;
  onChange: (draft: Draft) => void;
}) {
  const { when, clear } = draft;
  const change = (changed: Partial<Draft>) => onChange({ ...draft, ...changed });
  const setClear = (level: NonNullable<Draft['clear']>) =>
    change({ clear: [level].flat().every(Number.isNaN) ? undefined : level });
  return (
    <Stack gap="sm">
      <TextInput
        label="Name"
        required
        withAsterisk={false}
        autoComplete="off"
        value={draft.name}
        onChange={({ target }) => change({ name: target.value })}
      />
      <SelectionInput value={draft.select} onChange={(select) => change({ select })} />
      <ConditionFields
        value={when}
        onChange={(next) =>
          change({ when: next, clear: kindOf(next) === kindOf(when) ? clear : undefined })
        }
      />
      <NativeSelect
        label="Severity"
        data={['info', 'warning', 'critical'].map((value) => ({
          value,
          label: capitalised(value),
        }))}
        value={draft.severity}
        onChange={({ target }) => change({ severity: target.value as Draft['severity'] })}
      />
      <PresetFields draft={draft} change={change} />
      <More title="Holding and ending">
        <Fragment key={kindOf(when)}>
          {(when.above ?? when.below) !== undefined && (
            <NumberField
              label="End only back at"
              placeholder="The limit"
              value={clear as number}
              onChange={setClear}
            />
          )}
          {when.outside && (
            <Band
              labels={['End only above', 'And below']}
              value={Array.isArray(clear) ? clear : [NaN, NaN]}
              onChange={setClear}
            />
          )}
        </Fragment>
        {DURATIONS.map(([field, label, placeholder]) => (
          <TextField
            key={field}
            {...{ label, placeholder }}
            value={draft[field]}
            onChange={(text) => change({ [field]: text })}
          />
        ))}
      </More>
      <More title={`Sensors and overrides${draft.sensor || draft.overrides ? ' (set)' : ''}`}>
        {(['sensor', 'overrides'] as const).map((field) => (
          <Textarea
            key={field}
            label={JSON_FIELDS[field]}
            description={`The rule's "${field}", as JSON`}
            placeholder={EXAMPLES[field]}
            rows={5}
            resize="vertical"
            spellCheck={false}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
            value={draft[field]}
            onChange={({ target }) => change({ [field]: target.value })}
          />
        ))}
      </More>
    </Stack>
  );
}
