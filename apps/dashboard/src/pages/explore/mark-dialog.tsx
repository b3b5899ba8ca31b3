import { Autocomplete, NativeSelect, SimpleGrid, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type TimeRange, formatSeries, keyOf } from '#domain/light';
import { api, call } from '../../api/client.js';
import type { ListedSeries } from '../../api/series.js';
import { selectOne } from '../../chart/use-chart.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { formatTags } from '../../ui/format.js';
import { useRangeFields } from '../../ui/range-fields.js';

const ACTIONS = {
  label: ['Label', 'Say what state the source was in, for a fault model to learn from.'],
  reject: ['Reject', 'The readings are wrong. Cleaned values and forecasts leave them out.'],
  accept: ['Accept', 'The readings are good, whatever flagged or rejected them.'],
  fill: ['Fill gaps', 'Cleaned values get a straight line across each short gap.'],
  drift: [
    'Correct drift',
    'Cleaned values get an offset that grows steadily: the true value less the reading.',
  ],
} as const;
type Action = keyof typeof ACTIONS;
type Fields = Record<string, string | undefined>;

const NEEDED = { required: true, withAsterisk: false };

function save(action: Action, series: ListedSeries, range: TimeRange, fields: Fields) {
  if (action === 'label') {
    const { metric, tags, source } = series;
    const covered = fields.covers === 'source' ? { tags: source } : { metric, tags, exact: true };
    const label = fields.label?.trim() ?? '';
    return call('post', '/api/v1/labels', { body: [{ ...covered, ...range, label }] });
  }
  const common = { select: selectOne(series), ...range, reason: fields.reason ?? '' };
  const body =
    action === 'drift'
      ? {
          action,
          ...common,
          startOffset: Number(fields.startOffset),
          endOffset: Number(fields.endOffset),
        }
      : action === 'fill'
        ? { action, ...common, maxGap: fields.maxGap }
        : { action, ...common };
  return call('post', '/api/v1/reviews', { body });
}

function LabelFields({ source }: ListedSeries) {
  const { data } = api.useQuery('get', '/api/v1/labels', {
    params: { query: { origin: 'user', limit: 200 } },
  });
  const where = formatTags(source);
  return (
    <>
      <Autocomplete
        {...NEEDED}
        name="label"
        label="Label"
        description="“normal” means healthy. Anything else names a fault."
        data={[...new Set(['normal', ...(data?.labels.map(({ label }) => label) ?? [])])]}
      />
      {/* No tags would cover everything. */}
      {where && (
        <NativeSelect
          name="covers"
          label="It covers"
          data={[
            { value: 'source', label: `Every metric at ${where}` },
            { value: 'series', label: 'This series only' },
          ]}
        />
      )}
    </>
  );
}

interface Props {
  /** To choose from. */
  series: ListedSeries[];
  range: TimeRange;
  onClose: () => void;
}

export function MarkDialog({ series, range, onClose }: Props) {
  const [action, setAction] = useState<Action>('label');
  const [key, setKey] = useState(keyOf(series[0]));
  // A live view moves on, but the dialog's times must not.
  const [first] = useState(range);
  const times = useRangeFields(first);
  const chosen = series.find((one) => keyOf(one) === key) ?? series[0];
  const [name, effect] = ACTIONS[action];
  const offset = { ...NEEDED, type: 'number', step: 'any' };
  return (
    <FormDialog<unknown>
      title="Label or correct a range"
      submit={name}
      done="Saved. The list under the charts can take it back."
      onClose={onClose}
      act={async (fields) => save(action, chosen, times.read(fields), fields)}
    >
      <NativeSelect
        label="Series"
        value={key}
        data={series.map((one) => ({ value: keyOf(one), label: formatSeries(one) }))}
        onChange={(event) => setKey(event.currentTarget.value)}
      />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>{times.fields}</SimpleGrid>
      <NativeSelect
        label="Action"
        description={effect}
        inputWrapperOrder={['label', 'input', 'description']}
        data-autofocus
        value={action}
        data={Object.entries(ACTIONS).map(([value, [label]]) => ({ value, label }))}
        onChange={(event) => setAction(event.currentTarget.value as Action)}
      />
      {action === 'fill' && <TextInput name="maxGap" label="Longest gap" placeholder="About 6h" />}
      {action === 'drift' && (
        <SimpleGrid cols={2}>
          <TextInput {...offset} name="startOffset" label="Offset at the start" defaultValue="0" />
          <TextInput {...offset} name="endOffset" label="Offset at the end" />
        </SimpleGrid>
      )}
      {action === 'label' ? (
        <LabelFields {...chosen} />
      ) : (
        <TextInput {...NEEDED} name="reason" label="Reason" />
      )}
      <Text size="xs" c="dimmed">
        The raw readings never change.
      </Text>
    </FormDialog>
  );
}
