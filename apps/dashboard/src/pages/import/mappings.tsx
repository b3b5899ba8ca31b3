import { Group, NativeSelect, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { MappingOptions } from '#domain';
import { quote } from '#domain/light';
import { api, call } from '../../api/client.js';
import { useMay } from '../../shell/session.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { FormDialog } from '../../ui/form-dialog.js';
import type { Options } from './upload.js';

const named = (name: string) => ({ params: { path: { name } } });

const optionsOf = ({ tags = {}, ...rest }: MappingOptions): Options => ({
  ...rest,
  tag: Object.entries(tags).map((pair) => pair.join('=')),
});

/** Leave to overwrite is given for one file only. */
function mappingOf({ tag = [], ...rest }: Options): MappingOptions {
  delete rest.overwrite;
  const pairs = tag.map((text) => {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (!name) throw new Error(`The tag ${quote(text)} must read name=value.`);
    return [name, value] as const;
  });
  return { ...rest, tags: Object.fromEntries(pairs) };
}

/** Answers saved under a name, for the next file from the same logger. */
export function Mappings({
  options,
  onChoose,
}: {
  options: Options;
  onChoose: (options: Options) => void;
}) {
  const mayOperate = useMay('operate');
  const mappings = api.useQuery('get', '/api/v1/mappings').data?.mappings ?? [];
  const [chosen, setChosen] = useState('');
  const choose = (name: string) => {
    setChosen(name);
    onChoose(optionsOf(mappings.find((one) => one.name === name)?.options ?? {}));
  };
  const save = (close: () => void) => (
    <FormDialog
      title="Save these answers"
      submit="Save"
      done="Saved for the next file."
      onClose={close}
      act={async ({ name = '' }) =>
        call('put', '/api/v1/mappings/{name}', { ...named(name), body: mappingOf(options) })
      }
      onDone={({ name }) => setChosen(name)}
    >
      <TextInput
        name="name"
        label="Name"
        description="It replaces any mapping of this name."
        defaultValue={chosen}
        required
        withAsterisk={false}
        data-autofocus
      />
    </FormDialog>
  );
  const remove = (close: () => void) => (
    <FormDialog
      title={`Delete ${chosen}?`}
      submit="Delete"
      isDangerous
      onClose={close}
      onDone={() => setChosen('')}
      act={() => call('delete', '/api/v1/mappings/{name}', named(chosen))}
    >
      <Text size="sm">
        Imports that name this mapping will be refused. No readings are deleted.
      </Text>
    </FormDialog>
  );
  return (
    <>
      {mappings.length > 0 && (
        <NativeSelect
          label="Saved mapping"
          data={[
            { value: '', label: 'None' },
            ...mappings.map(({ name }) => ({ value: name, label: name })),
          ]}
          value={chosen}
          onChange={(event) => choose(event.currentTarget.value)}
        />
      )}
      {mayOperate && (
        <Group gap="xs">
          <DialogButton size="xs" dialog={save}>
            Save as a mapping
          </DialogButton>
          {chosen && (
            <DialogButton size="xs" dialog={remove}>
              Delete it
            </DialogButton>
          )}
        </Group>
      )}
    </>
  );
}
