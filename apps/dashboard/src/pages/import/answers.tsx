import { Fieldset, Stack } from '@mantine/core';
import { useState } from 'react';
import { More } from '../../ui/more.js';
import { Section } from '../../ui/page.js';
import { Mappings } from './mappings.js';
import { OPTION_NAMES, OptionField, type OptionName, optionsIn } from './option-fields.js';
import type { Import } from './use-import.js';

/** How to read the file. What the server asks about comes to the top, and stays there. */
export function Answers({ options, answer, preview, store }: Import) {
  const [asked, setAsked] = useState<OptionName[]>(['tag']);
  const { refusals = [], notes = [], columns = [] } = preview.data ?? {};
  const said = [preview.error?.message ?? '', store.error?.message ?? '', ...refusals, ...notes];
  const raise = (names: OptionName[]) => {
    if (names.some((name) => !asked.includes(name))) setAsked([...new Set([...asked, ...names])]);
  };
  // One that has a value is in sight already, and may be half typed.
  raise(said.flatMap(optionsIn).filter((name) => options[name] === undefined));

  const field = (name: OptionName) => (
    <OptionField
      key={name}
      {...{ name, options }}
      columns={columns.map((column) => column.name)}
      onChange={(changed) => answer({ ...options, ...changed })}
    />
  );
  return (
    <Section title="How to read it">
      <Fieldset variant="unstyled" disabled={store.isPending}>
        <Stack gap="sm">
          {asked.map(field)}
          <More title="More options">
            {OPTION_NAMES.filter((name) => !asked.includes(name)).map(field)}
          </More>
          <Mappings
            options={options}
            onChoose={(saved) => {
              answer(saved);
              raise(OPTION_NAMES.filter((name) => name in saved));
            }}
          />
        </Stack>
      </Fieldset>
    </Section>
  );
}
