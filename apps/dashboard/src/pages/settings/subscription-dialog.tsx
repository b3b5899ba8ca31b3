import { Checkbox, Group, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Channel, Subscription } from '#domain';
import { api, call, withId } from '../../api/client.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { More } from '../../ui/more.js';
import { CHANNELS, ChannelFields, channelOf, typeOf } from './channel-fields.js';
import { MatchFields } from './match-fields.js';

type Match = Subscription['match'];

const VERDICTS: [Match['verdicts'][number], string][] = [
  ['event', 'Real events'],
  ['sensor-fault', 'Sensor faults'],
  ['finding', 'Findings of runs'],
];

export const nameOf = (subscription: Subscription) =>
  subscription.name ?? `${CHANNELS[typeOf(subscription)].label} ${subscription.id}`;

/** Those that can be escalated to. The one in force is offered even if it is on a further page. */
function useNextInLine(old?: Subscription) {
  const { data } = api.useQuery('get', '/api/v1/subscriptions');
  const others = data?.subscriptions.filter(({ id, resident }) => id !== old?.id && !resident);
  const names = new Map(
    old?.escalate ? [[old.escalate.to, `Subscription ${old.escalate.to}`]] : [],
  );
  for (const other of others ?? []) names.set(other.id, nameOf(other));
  return [...names].map(([id, label]) => ({ value: String(id), label }));
}

interface Props {
  old?: Subscription;
  onClose: () => void;
  onDone?: (saved: Subscription) => void;
}

export function SubscriptionDialog({ old, onClose, onDone }: Props) {
  const [type, setType] = useState(old ? typeOf(old) : 'email');
  const [match, setMatch] = useState<Match>(old?.match ?? { verdicts: ['event'] });
  const nextInLine = useNextInLine(old);
  const save = (filled: Record<string, string | undefined>) => {
    const { name = null, groupWait, remindEvery = null, next, after = '15m' } = filled;
    const channel = channelOf(type, filled);
    const body = {
      name,
      match,
      groupWait,
      remindEvery,
      escalate: next ? { to: Number(next), after } : null,
      standby: 'standby' in filled,
      ignoreQuietHours: 'ignoreQuietHours' in filled,
    };
    return old
      ? call('patch', '/api/v1/subscriptions/{id}', {
          ...withId(old.id),
          body: { ...body, channel },
        })
      : call('post', '/api/v1/subscriptions', {
          body: { ...body, channel: channel ?? ({ type } as Channel) },
        });
  };
  return (
    <FormDialog
      title={old ? nameOf(old) : 'Subscribe to alerts'}
      submit={old ? 'Save' : 'Subscribe'}
      done={old ? 'Saved.' : 'Subscribed.'}
      size="lg"
      act={save}
      {...{ onClose, onDone }}
    >
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <NativeSelect
          label="Channel"
          data-autofocus
          disabled={old !== undefined}
          data={Object.entries(CHANNELS).map(([value, { label }]) => ({ value, label }))}
          value={type}
          onChange={({ target }) => setType(target.value as Channel['type'])}
        />
        <TextInput name="name" label="Name" placeholder="Optional" defaultValue={old?.name ?? ''} />
      </SimpleGrid>
      {!old?.resident && <ChannelFields type={type} isStored={old !== undefined} />}
      <Checkbox.Group
        label="Tell me of"
        value={match.verdicts}
        onChange={(verdicts) => setMatch({ ...match, verdicts })}
      >
        <Group gap="lg" mt={6} style={{ rowGap: 8 }}>
          {VERDICTS.map(([value, label]) => (
            <Checkbox key={value} {...{ value, label }} />
          ))}
        </Group>
      </Checkbox.Group>
      <More title="Only some series, rules or places">
        <MatchFields value={match} onChange={(changed) => setMatch({ ...match, ...changed })} />
      </More>
      <More title="Reminders and escalation">
        <SimpleGrid cols={{ base: 1, xs: 2 }} verticalSpacing="sm">
          <TextInput
            name="remindEvery"
            label="Remind every"
            placeholder="Never, or such as 4h"
            defaultValue={old?.remindEvery ?? ''}
          />
          <TextInput
            name="groupWait"
            label="Gather further news for"
            placeholder="20s"
            defaultValue={old?.groupWait}
          />
          <NativeSelect
            name="next"
            label="If nobody acknowledges, tell"
            data={[{ value: '', label: 'Nobody' }, ...nextInLine]}
            defaultValue={old?.escalate?.to}
          />
          <TextInput
            name="after"
            label="After"
            placeholder="15m"
            defaultValue={old?.escalate?.after}
          />
        </SimpleGrid>
        <Checkbox
          name="standby"
          label="Standby: hear only what is escalated here"
          defaultChecked={old?.standby}
        />
        <Checkbox
          name="ignoreQuietHours"
          label="Send during quiet hours too"
          defaultChecked={old?.ignoreQuietHours}
        />
      </More>
    </FormDialog>
  );
}
