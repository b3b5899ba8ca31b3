import { SimpleGrid, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Link } from '#domain';
import { call } from '../../api/client.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { SourcesInput, sourceName } from '../../ui/source-input.js';

const REACH = [
  ['length', 'Length (m)'],
  ['velocity', 'Velocity (m/s)'],
  ['dispersion', 'Dispersion (m²/s)'],
] as const;

/** Such a travel time should follow a change of length or velocity. */
const isDerived = ({ travelTime, length = NaN, velocity = NaN }: Link) =>
  travelTime === `${Math.round(length / velocity)}s`;

export function LinkDialog({ old, onClose }: { old?: Link; onClose: () => void }) {
  const [above, setAbove] = useState(old ? [old.upstream] : []);
  const [below, setBelow] = useState(old ? [old.downstream] : []);
  const save = async (filled: Record<string, string | undefined>) => {
    const [[upstream], [downstream]] = [above, below];
    if (!upstream || !downstream) throw new Error('Choose a source for each end.');
    const reach = REACH.filter(([name]) => filled[name]).map(([name]) => [
      name,
      Number(filled[name]),
    ]);
    const carries = reach.length > 0 ? old?.carries : undefined;
    const body = {
      upstream,
      downstream,
      travelTime: filled.travelTime,
      carries,
      ...Object.fromEntries(reach),
    };
    await call('post', '/api/v1/links', { body });
  };
  return (
    <FormDialog
      title={
        old
          ? `From ${sourceName(old.upstream)} to ${sourceName(old.downstream)}`
          : 'Link two sources'
      }
      submit="Save"
      done="The link is in force."
      size="lg"
      act={save}
      onClose={onClose}
    >
      {!old && (
        <>
          <SourcesInput label="Upstream" maxValues={1} value={above} onChange={setAbove} />
          <SourcesInput label="Downstream" maxValues={1} value={below} onChange={setBelow} />
        </>
      )}
      <TextInput
        name="travelTime"
        label="Travel time"
        description="A rise upstream this long before confirms a breach downstream"
        placeholder="Such as 90m. By default, length over velocity"
        defaultValue={old && !isDerived(old) ? old.travelTime : ''}
      />
      <Text size="sm">With all three of these, an event also warns the sources below it.</Text>
      <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs">
        {REACH.map(([name, label]) => (
          <TextInput
            key={name}
            type="number"
            step="any"
            {...{ name, label }}
            defaultValue={old?.[name]}
          />
        ))}
      </SimpleGrid>
    </FormDialog>
  );
}
