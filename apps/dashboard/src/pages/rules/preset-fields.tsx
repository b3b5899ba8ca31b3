import { Autocomplete, NativeSelect } from '@mantine/core';
import type { PresetName } from '#domain';
import { api } from '../../api/client.js';
import { capitalised } from '../../ui/format.js';
import { More } from '../../ui/more.js';
import type { Draft } from './draft.js';

interface Props {
  draft: Draft;
  change: (changed: Partial<Draft>) => void;
}

/** Stands for a whole preset that came by the API. */
const OWN = 'its own';

function Roles({ draft: { roles = {}, select }, change, names }: Props & { names: string[] }) {
  const query = { select: JSON.stringify({ tags: select.tags }), limit: 500 };
  const metrics = api.useQuery('get', '/api/v1/metrics', { params: { query } }).data?.names ?? [];
  const cast = (role: string, metric: string) => {
    const kept = Object.entries({ ...roles, [role]: metric }).filter(([, one]) => one);
    change({ roles: kept.length > 0 ? Object.fromEntries(kept) : undefined });
  };
  return (
    <More title="Which metric plays which role">
      {names.map((role) => (
        <Autocomplete
          key={role}
          label={capitalised(role)}
          placeholder="Found by its name"
          limit={30}
          data={metrics.map(({ name }) => name)}
          value={roles[role] ?? ''}
          onChange={(metric) => cast(role, metric)}
        />
      ))}
    </More>
  );
}

export function PresetFields({ draft, change }: Props) {
  const presets = api.useQuery('get', '/api/v1/presets').data?.presets ?? {};
  const { preset = '' } = draft;
  const chosen = typeof preset === 'string' ? preset : OWN;
  const sensors = typeof preset === 'string' ? presets[preset] : preset;
  return (
    <>
      <NativeSelect
        label="Preset"
        description="Knows what the sensors can read, and which confirm each other"
        data={[...new Set(['', ...Object.keys(presets), chosen])].map((value) => ({
          value,
          label: capitalised(value || 'none'),
        }))}
        value={chosen}
        onChange={({ target }) =>
          change({ preset: (target.value || undefined) as PresetName, roles: undefined })
        }
      />
      {sensors && <Roles draft={draft} change={change} names={Object.keys(sensors)} />}
    </>
  );
}
