import {
  Checkbox,
  NativeSelect,
  PasswordInput,
  SimpleGrid,
  TextInput,
  Textarea,
} from '@mantine/core';
import { useState } from 'react';
import type { Connector, ConnectorRequest, ConnectorType } from '#domain';
import { call, withId } from '../../api/client.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { More } from '../../ui/more.js';
import { SelectionInput } from '../../ui/selection-input.js';
import { CONNECTORS, type Field, settingsOf, textOf } from './connector-fields.js';

function Input({ field, old }: { field: Field; old?: Connector }) {
  const { kind, choices, ...input } = field;
  const stored = old?.[field.name as keyof Connector];
  const isKept = old?.secrets.some((secret) => secret === field.name);
  const props = {
    ...input,
    defaultValue: textOf(field, stored),
    ...(isKept && { placeholder: 'Unchanged' }),
  };
  if (kind === 'flag') return <Checkbox {...input} defaultChecked={stored === true} />;
  if (kind === 'password') return <PasswordInput {...props} autoComplete="new-password" />;
  if (choices)
    return <NativeSelect {...props} data={[{ value: '', label: 'The default' }, ...choices]} />;
  if (!kind) return <TextInput {...props} autoComplete="off" />;
  const hint = kind === 'pem' ? 'As PEM text' : 'One a line';
  return <Textarea description={hint} {...props} rows={2} resize="vertical" spellCheck={false} />;
}

export function ConnectorDialog({ old, onClose }: { old?: Connector; onClose: () => void }) {
  const [type, setType] = useState(old?.type ?? 'mqtt');
  const [select, setSelect] = useState(old?.type === 'kafka-out' ? old.select : undefined);
  const save = async (filled: Record<string, string | undefined>) => {
    const published = type === 'kafka-out' && { select };
    const body = {
      type,
      name: filled.name,
      ...settingsOf(type, filled),
      ...published,
    } as ConnectorRequest;
    return old
      ? call('put', '/api/v1/connectors/{id}', { ...withId(old.id), body })
      : call('post', '/api/v1/connectors', { body });
  };
  const inputs = (fields: Field[]) =>
    fields.map((field) => <Input key={field.name} field={field} old={old} />);
  return (
    <FormDialog
      title={old?.name ?? 'Add a connector'}
      submit={old ? 'Save' : 'Add'}
      size="lg"
      act={save}
      onClose={onClose}
    >
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <NativeSelect
          label="Type"
          data-autofocus
          disabled={old !== undefined}
          data={Object.entries(CONNECTORS).map(([value, { label }]) => ({ value, label }))}
          value={type}
          onChange={({ target }) => setType(target.value as ConnectorType)}
        />
        <TextInput name="name" label="Name" required defaultValue={old?.name} />
      </SimpleGrid>
      {inputs(CONNECTORS[type].fields)}
      {type === 'kafka-out' && (
        <More title="Only some series">
          <SelectionInput value={select ?? {}} onChange={setSelect} />
        </More>
      )}
      {Object.entries(CONNECTORS[type].more).map(([title, fields]) => (
        <More key={title} title={title}>
          {inputs(fields)}
        </More>
      ))}
    </FormDialog>
  );
}
