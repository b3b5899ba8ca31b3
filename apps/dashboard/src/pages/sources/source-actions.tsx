import { Group, NativeSelect, Text, TextInput } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import type { Silence, SourceHealth } from '#domain';
import { HOUR, describeFilter } from '#domain/light';
import { call, withId } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { useRangeFields } from '../../ui/range-fields.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { sourceName } from '../../ui/source-input.js';
import { isRetired } from './health.js';

interface Props {
  source: SourceHealth;
  onClose: () => void;
}

const PERIODS = [
  { value: '30m', label: 'The next half hour' },
  { value: '1h', label: 'The next hour' },
  { value: '4h', label: 'The next 4 hours' },
  { value: '1d', label: 'The next day' },
  { value: '', label: 'Other times, past or future' },
];

function Visit({ source: { tags }, onClose }: Props) {
  const [period, setPeriod] = useState('1h');
  const [now] = useState(() => new Date().setSeconds(0, 0));
  const { fields, read } = useRangeFields({ from: now - HOUR, to: now });
  return (
    <FormDialog
      title={`A site visit at ${sourceName(tags)}`}
      submit="Mark the visit"
      done="The visit is marked."
      onClose={onClose}
      act={async (filled) =>
        call('post', '/api/v1/visits', {
          body: { tags, comment: filled.comment, ...(period ? { for: period } : read(filled)) },
        })
      }
    >
      <Text size="sm">
        Nobody is told of its alerts meanwhile, and its readings are flagged and left out of cleaned
        values.
      </Text>
      <NativeSelect
        label="When"
        data-autofocus
        data={PERIODS}
        value={period}
        onChange={({ target }) => setPeriod(target.value)}
      />
      {!period && fields}
      <TextInput name="comment" label="Comment" placeholder="Optional" />
    </FormDialog>
  );
}

function Locate({ source: { tags, location }, onClose }: Props) {
  const save = async ({ latitude, longitude }: Record<string, string | undefined>) => {
    if (!latitude !== !longitude) throw new Error('Give both coordinates, or neither.');
    const at = latitude ? { latitude: Number(latitude), longitude: Number(longitude) } : null;
    await call('put', '/api/v1/sources/location', { body: { tags, location: at } });
  };
  const degrees = { type: 'number', step: 'any' };
  return (
    <FormDialog
      title={`Where ${sourceName(tags)} is`}
      submit="Save"
      done="Saved."
      act={save}
      onClose={onClose}
    >
      <Text size="sm">For subscriptions by distance. In degrees, negative for south and west.</Text>
      <Group grow>
        <TextInput
          {...degrees}
          name="latitude"
          label="Latitude"
          defaultValue={location?.latitude}
          data-autofocus
        />
        <TextInput
          {...degrees}
          name="longitude"
          label="Longitude"
          defaultValue={location?.longitude}
        />
      </Group>
    </FormDialog>
  );
}

export function SourceActions({ source, visit }: { source: SourceHealth; visit?: Silence }) {
  const { tags, series } = source;
  const name = sourceName(tags);
  // With no tags to narrow them, a visit and a list of alerts would take in every source.
  const hasTags = Object.keys(tags).length > 0;
  const navigate = useNavigate();
  const mayOperate = useMay('operate');
  const endVisit = useAction(() => call('delete', '/api/v1/silences/{id}', withId(visit!.id)), {
    done: 'The visit is over.',
  });
  return (
    <RowMenu
      name={name}
      actions={[
        series > 0 && {
          label: 'Explore its readings',
          run: () =>
            void navigate({
              to: '/explore',
              search: { select: hasTags ? { tags } : { exact: true } },
            }),
        },
        hasTags && {
          label: 'See its alerts',
          run: () => void navigate({ to: '/alerts', search: { tags } }),
        },
        mayOperate &&
          hasTags &&
          (visit
            ? { label: `End the visit at ${describeFilter(visit.match)}`, run: endVisit.mutate }
            : {
                label: 'Mark a site visit',
                dialog: (close) => <Visit source={source} onClose={close} />,
              }),
        mayOperate && {
          label: 'Set its location',
          dialog: (close) => <Locate source={source} onClose={close} />,
        },
        mayOperate &&
          series > 0 &&
          !isRetired(source) &&
          dangerous(
            'Retire',
            name,
            'Its silence is not reported, until it sends a reading again.',
            () => call('post', '/api/v1/sources/retire', { body: { tags } }),
          ),
      ]}
    />
  );
}
