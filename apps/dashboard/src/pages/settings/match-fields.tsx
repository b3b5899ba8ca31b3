import { MultiSelect, NativeSelect, Pill, SimpleGrid } from '@mantine/core';
import type { AlertFilter } from '#domain';
import { describeFilter } from '#domain/light';
import { api } from '../../api/client.js';
import { SelectionInput } from '../../ui/selection-input.js';
import { SourcesInput } from '../../ui/source-input.js';

type Narrowing = Omit<AlertFilter, 'verdicts'>;

interface Props<Value> {
  value: Value;
  /** Hears of the fields that changed. */
  onChange: (changed: Value) => void;
}

const SEVERITIES = [
  { value: '', label: 'Any' },
  { value: 'info', label: 'Info or worse' },
  { value: 'warning', label: 'Warning or worse' },
  { value: 'critical', label: 'Critical' },
];

/** A condition that only the API and the command line can set. */
function Kept({ filter, onRemove }: { filter: AlertFilter; onRemove: () => void }) {
  const label = describeFilter(filter);
  const button = { 'aria-label': `Drop ${label}`, 'aria-hidden': false, tabIndex: 0 };
  return (
    <Pill withRemoveButton removeButtonProps={button} onRemove={onRemove} mr="auto" flex="none">
      {label}
    </Pill>
  );
}

export function RuleFields({ value, onChange }: Props<Pick<AlertFilter, 'rule' | 'minSeverity'>>) {
  const { rule = [], minSeverity = '' } = value;
  const { data } = api.useQuery('get', '/api/v1/rules');
  const chosen = [rule].flat().filter((name) => typeof name === 'string');
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      {typeof rule === 'object' && 'glob' in rule ? (
        <Kept filter={{ rule }} onRemove={() => onChange({ rule: undefined })} />
      ) : (
        <MultiSelect
          label="Rules"
          placeholder={chosen.length > 0 ? undefined : 'Any'}
          searchable
          limit={50}
          data={[...new Set([...chosen, ...(data?.rules.map(({ name }) => name) ?? [])])]}
          value={chosen}
          onChange={(names) => onChange({ rule: names.length > 0 ? names : undefined })}
        />
      )}
      <NativeSelect
        label="Severity"
        data={SEVERITIES}
        value={minSeverity}
        onChange={({ target }) =>
          onChange({ minSeverity: (target.value || undefined) as AlertFilter['minSeverity'] })
        }
      />
    </SimpleGrid>
  );
}

export function MatchFields({ value, onChange }: Props<Narrowing>) {
  const { metric, tags, sources = [], near } = value;
  return (
    <>
      <SelectionInput
        value={{ metric, tags }}
        onChange={({ metric, tags }) => onChange({ metric, tags })}
      />
      <RuleFields value={value} onChange={onChange} />
      <SourcesInput
        label="Places"
        placeholder="Any"
        value={sources}
        onChange={(chosen) => onChange({ sources: chosen.length > 0 ? chosen : undefined })}
      />
      {near && <Kept filter={{ near }} onRemove={() => onChange({ near: undefined })} />}
    </>
  );
}
