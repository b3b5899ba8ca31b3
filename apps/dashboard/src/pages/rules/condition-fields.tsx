import { Group, NativeSelect } from '@mantine/core';
import { Fragment } from 'react';
import type { Condition, FaultCondition } from '#domain';
import { api } from '../../api/client.js';
import { More } from '../../ui/more.js';
import { useZone } from '../../ui/time.js';
import { NumberField, TextField } from './inputs.js';

type Kind = keyof Condition;

const KINDS: { [Name in Kind]: [label: string, blank: Condition[Name]] } = {
  above: ['Above a limit', NaN],
  below: ['Below a limit', NaN],
  outside: ['Outside a band', [NaN, NaN]],
  rises: ['Rises quickly', { by: NaN, within: '1h' }],
  falls: ['Falls quickly', { by: NaN, within: '1h' }],
  anomaly: ['Unlike its past', true],
  silent: ['Readings stop', true],
  forecast: ['Due to cross a limit', { above: NaN, within: '3h' }],
  fault: ['A classifier finds a fault', { method: 'bands' }],
};

export const kindOf = (when: Condition) => Object.keys(when)[0] as Kind;

interface Props<Value> {
  value: Value;
  onChange: (value: Value) => void;
}

function Forecast({ value, onChange }: Props<NonNullable<Condition['forecast']>>) {
  const { above, below, ...rest } = value;
  const side = above === undefined ? 'below' : 'above';
  return (
    <>
      <Group grow gap="xs">
        <NativeSelect
          label="Side"
          data={[
            { value: 'above', label: 'Above' },
            { value: 'below', label: 'Below' },
          ]}
          value={side}
          onChange={({ target }) => onChange({ ...rest, [target.value]: above ?? below })}
        />
        <NumberField
          label="Limit"
          value={value[side]}
          onChange={(limit) => onChange({ ...rest, [side]: limit })}
        />
      </Group>
      <Group grow gap="xs">
        <TextField
          label="Within"
          value={value.within}
          onChange={(within = '') => onChange({ ...value, within })}
        />
        <TextField
          label="Called"
          placeholder="Such as full"
          value={value.called}
          onChange={(called) => onChange({ ...value, called })}
        />
      </Group>
    </>
  );
}

function Fault({ value, onChange }: Props<FaultCondition>) {
  const models = api.useQuery('get', '/api/v1/models').data?.models ?? [];
  const judges = new Map<string, FaultCondition>([
    ['Bands, with no training', { method: 'bands' }],
    ['Ratio bins, with no training', { method: 'ratio-bins' }],
    ...[...models.map(({ name }) => name), ...(value.model ? [value.model] : [])].map(
      (model) => [`The model ${model}`, { model }] as const,
    ),
  ]);
  const classes = value.method
    ? ['serious']
    : [...(models.find(({ name }) => name === value.model)?.classes ?? []), 'unknown'];
  const repairs = new Map(Object.entries(value.repairs ?? {}));
  const setRepair = (name: string, text?: string) => {
    const kept = [...new Map(repairs).set(name, text ?? '')].filter(([, one]) => one);
    onChange({ ...value, repairs: kept.length > 0 ? Object.fromEntries(kept) : undefined });
  };
  return (
    <>
      <NativeSelect
        label="Classifier"
        data={[...judges.keys()]}
        value={
          [...judges].find(
            ([, { model, method }]) => model === value.model && method === value.method,
          )?.[0]
        }
        onChange={({ target }) => onChange(judges.get(target.value)!)}
      />
      <More title="What to try for each fault">
        {[...new Set([...classes, ...repairs.keys()])]
          .filter((name) => name.toLowerCase() !== 'normal')
          .map((name) => (
            <TextField
              key={name}
              label={name}
              value={repairs.get(name)}
              onChange={(text) => setRepair(name, text)}
            />
          ))}
      </More>
    </>
  );
}

export function Band({
  value: [low, high],
  onChange,
  labels,
}: Props<[number, number]> & { labels: string[] }) {
  return (
    <Group grow gap="xs">
      <NumberField label={labels[0]} value={low} onChange={(typed) => onChange([typed, high])} />
      <NumberField label={labels[1]} value={high} onChange={(typed) => onChange([low, typed])} />
    </Group>
  );
}

export function ConditionFields({ value, onChange }: Props<Condition>) {
  const zone = useZone();
  const kind = kindOf(value);
  const set = (setting: Condition[Kind]) => onChange({ [kind]: setting });
  const { outside, silent, forecast, fault } = value;
  const [limit, change] = [value.above ?? value.below, value.rises ?? value.falls];
  const choose = (chosen: Kind) =>
    onChange(
      chosen === 'forecast'
        ? { forecast: { ...KINDS.forecast![1]!, timezone: zone } }
        : { [chosen]: KINDS[chosen]![1] },
    );
  return (
    <>
      <NativeSelect
        label="Condition"
        data={Object.entries(KINDS).map(([value, [label]]) => ({ value, label }))}
        value={kind}
        onChange={({ target }) => choose(target.value as Kind)}
      />
      <Fragment key={kind}>
        {limit !== undefined && <NumberField label="Limit" value={limit} onChange={set} />}
        {outside && <Band labels={['Low', 'High']} value={outside} onChange={set} />}
        {change && (
          <Group grow gap="xs">
            <NumberField
              label="By more than"
              value={change.by}
              onChange={(by) => set({ ...change, by })}
            />
            <TextField
              label="Within"
              value={change.within}
              onChange={(within = '') => set({ ...change, within })}
            />
          </Group>
        )}
        {silent && (
          <TextField
            label="For longer than"
            placeholder="Three of its usual gaps"
            value={silent === true ? undefined : silent}
            onChange={(duration) => set(duration ?? true)}
          />
        )}
        {forecast && <Forecast value={forecast} onChange={set} />}
        {fault && <Fault value={fault} onChange={set} />}
      </Fragment>
    </>
  );
}
