import { Autocomplete, NativeSelect, SimpleGrid, TextInput, Textarea } from '@mantine/core';
import { useState } from 'react';
import type { RankMethod, RunRequest, Selection } from '#domain';
import { messageOf } from '#domain/light';
import { api } from '../../api/client.js';
import type { RunBody } from '../../api/runs.js';
import { More } from '../../ui/more.js';
import { SelectionInput } from '../../ui/selection-input.js';
import { titleOf } from './run-words.js';

type Kind = RunRequest['kind'];

interface Field {
  name: string;
  label: string;
  placeholder?: string;
  choices?: string[];
  /** Digits are sent as a number. */
  isCount?: boolean;
}

// prettier-ignore
const RANK_METHODS: RankMethod[] = ['sampling', 'knn', 'three-sigma', 'grubbs', 'tietjen-moore', 'esd', 'mahalanobis', 'knorr-ng'];

/** The usual settings of each kind that has no page of its own. */
const FIELDS: Partial<Record<Kind, Field[]>> = {
  rank: [
    { name: 'method', label: 'Method', choices: RANK_METHODS },
    { name: 'top', label: 'How many', placeholder: '100', isCount: true },
  ],
  score: [],
  classify: [{ name: 'model', label: 'Model', placeholder: 'None: judge by bands' }],
  forecast: [
    {
      name: 'horizon',
      label: 'How far ahead',
      placeholder: '24 steps, or such as 6h',
      isCount: true,
    },
  ],
  smooth: [
    { name: 'method', label: 'Method', choices: ['simple', 'weighted', 'exponential'] },
    { name: 'window', label: 'Readings in a window', placeholder: '5', isCount: true },
  ],
  decompose: [{ name: 'season', label: 'Season', placeholder: 'Detected, or such as 24h' }],
  regress: [],
};

function ModelInput(props: Omit<Field, 'choices' | 'isCount'> & { defaultValue?: string }) {
  const { data } = api.useQuery('get', '/api/v1/models');
  return <Autocomplete {...props} data={data?.models.map(({ name }) => name)} />;
}

function Input({ field, first }: { field: Field; first: unknown }) {
  const { name, label, placeholder, choices } = field;
  const props = { name, label, placeholder, defaultValue: first as string | undefined };
  if (choices) return <NativeSelect {...props} data={choices} />;
  return name === 'model' ? <ModelInput {...props} /> : <TextInput {...props} autoComplete="off" />;
}

function parseFurther(text = '{}'): object {
  try {
    return JSON.parse(text) as object;
  } catch (error) {
    throw new Error(`Further settings: ${messageOf(error)}`, { cause: error });
  }
}

/** A run's fields for a `FormDialog`, and `read`, which makes the request from what was filled in. */
export function useRunFields(old: Record<string, unknown> = { kind: 'rank' }) {
  const [kind, setKind] = useState(old.kind as Kind);
  const [select, setSelect] = useState((old.select ?? {}) as Selection);
  const own = FIELDS[kind] ?? [];
  const first = kind === old.kind ? old : {};
  const shown = new Set(['kind', 'select', ...own.map(({ name }) => name)]);
  const further = Object.entries(first).filter(([name]) => !shown.has(name));
  return {
    fields: (
      <>
        <SimpleGrid cols={{ base: 1, xs: own.length + 1 }} spacing="xs">
          <NativeSelect
            label="Kind"
            data-autofocus
            data={[...new Set([...Object.keys(FIELDS), old.kind as Kind])].map((value) => ({
              value,
              label: titleOf(value),
            }))}
            value={kind}
            onChange={({ target }) => setKind(target.value as Kind)}
          />
          {own.map((field) => (
            <Input key={`${kind} ${field.name}`} field={field} first={first[field.name]} />
          ))}
        </SimpleGrid>
        {kind !== 'backtest' && <SelectionInput value={select} onChange={setSelect} />}
        <More title="Further settings">
          <Textarea
            key={kind}
            name="further"
            label="Other fields of the request, as JSON"
            placeholder='{ "seed": 2, "shards": 8 }'
            defaultValue={
              further.length > 0 ? JSON.stringify(Object.fromEntries(further), null, 2) : ''
            }
            rows={4}
            resize="vertical"
            spellCheck={false}
          />
        </More>
      </>
    ),
    read: (filled: Record<string, string | undefined>): RunBody => {
      const given = own.flatMap(({ name, isCount }) => {
        const text = filled[name];
        return text === undefined
          ? []
          : [[name, isCount && /^\d+$/.test(text) ? Number(text) : text]];
      });
      return {
        kind,
        // Left out, a model classifies what it was trained on.
        select: (select.metric ?? select.tags) && kind !== 'backtest' ? select : undefined,
        ...(kind === 'classify' && !filled.model && { method: 'bands' }),
        ...parseFurther(filled.further),
        ...Object.fromEntries(given),
      } as RunBody;
    },
  };
}
