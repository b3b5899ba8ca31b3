import { Text, TextInput, type TextInputProps } from '@mantine/core';
import type { Channel, Subscription } from '#domain';

type Field = TextInputProps & { name: string };
const url = (label: string, placeholder: string): Field => ({
  name: 'url',
  type: 'url',
  required: true,
  label,
  placeholder,
});

export const CHANNELS: Record<Channel['type'], { label: string; fields: Field[] }> = {
  email: {
    label: 'Email',
    fields: [{ name: 'to', type: 'email', label: 'Address', required: true }],
  },
  ntfy: {
    label: 'Push (ntfy)',
    fields: [
      url('Topic URL', 'https://ntfy.sh/my-topic'),
      { name: 'token', label: 'Access token' },
    ],
  },
  slack: {
    label: 'Slack',
    fields: [url('Incoming webhook', 'https://hooks.slack.com/services/…')],
  },
  pagerduty: {
    label: 'PagerDuty',
    fields: [
      { name: 'routingKey', label: 'Routing key', required: true },
      { ...url('Events API', 'https://events.pagerduty.com/v2/enqueue'), required: false },
    ],
  },
  webhook: { label: 'Webhook', fields: [url('URL', 'https://example.org/alerts')] },
  stream: { label: 'Event stream', fields: [] },
};

export const typeOf = ({ channel }: Subscription) => channel.type as Channel['type'];

/** What was filled in, if anything. The server never gives a stored channel's secrets back. */
export function channelOf(type: Channel['type'], filled: Record<string, string | undefined>) {
  const given = CHANNELS[type].fields.filter(({ name }) => filled[name] !== undefined);
  const values = Object.fromEntries(given.map(({ name }) => [name, filled[name]]));
  return given.length > 0 ? ({ type, ...values } as Channel) : undefined;
}

export function ChannelFields({ type, isStored }: { type: Channel['type']; isStored: boolean }) {
  const { fields } = CHANNELS[type];
  if (fields.length === 0)
    return <Text size="sm">A program of yours reads the messages as server-sent events.</Text>;
  return fields.map((field) => (
    <TextInput
      key={`${type} ${field.name}`}
      autoComplete="off"
      {...field}
      {...(isStored && {
        required: false,
        placeholder: fields.length > 1 ? 'Unchanged while both are empty' : 'Unchanged',
      })}
    />
  ));
}
