import { Badge, Button, NativeSelect } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import type { Delivery, Subscription } from '#domain';
import { api, call, withId } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { useAction } from '../../api/use-action.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { capitalised, counted } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Section } from '../../ui/page.js';
import { Ago } from '../../ui/time.js';
import { nameOf } from './subscription-dialog.js';

const COLORS = { pending: 'yellow', sent: 'teal', failed: 'red' };

function Subject({ type, alertIds: [id, ...more] }: Delivery) {
  if (type !== 'news') return type === 'test' ? 'A test' : 'An invitation';
  return (
    <TextLink to="/alerts/$id" params={{ id }}>
      Alert {id}
      {more.length > 0 && ` and ${counted(more.length, 'other')}`}
    </TextLink>
  );
}

/** The latest messages, so that a receiver's refusal does not go unseen. */
export function Messages({ subscriptions }: { subscriptions: Subscription[] }) {
  const [state, setState] = useState<Delivery['state']>();
  const query = api.useQuery(
    'get',
    '/api/v1/deliveries',
    { params: { query: { state, limit: 15 } } },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  const resend = useAction((id: number) =>
    call('post', '/api/v1/deliveries/{id}/resend', withId(id)),
  );
  const receiverOf = ({ subscriptionId }: Delivery) => {
    const known = subscriptions.find(({ id }) => id === subscriptionId);
    return known ? nameOf(known) : `subscription ${subscriptionId}`;
  };
  const columns: Column<Delivery>[] = [
    {
      title: 'About',
      cell: (one) => (
        <Noted note={`To ${receiverOf(one)}`}>
          <Subject {...one} />
        </Noted>
      ),
    },
    { title: 'When', cell: ({ createdAt }) => <Ago at={createdAt} />, isMinor: true },
    {
      title: 'Outcome',
      cell: ({ state, error }) => (
        <Noted note={state !== 'sent' && error} isError>
          <Badge color={COLORS[state]}>{capitalised(state)}</Badge>
        </Noted>
      ),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ id, state, type }) =>
        state === 'failed' &&
        type === 'news' && (
          <Button variant="default" size="xs" onClick={() => resend.mutate(id)}>
            Resend
          </Button>
        ),
    },
  ];
  return (
    <Section
      title="Latest messages"
      flush
      actions={
        <NativeSelect
          aria-label="Outcome"
          size="xs"
          data={[
            { value: '', label: 'Any outcome' },
            ...Object.keys(COLORS).map((value) => ({ value, label: capitalised(value) })),
          ]}
          value={state ?? ''}
          onChange={({ target }) => setState((target.value || undefined) as typeof state)}
        />
      }
    >
      <Loaded query={query}>
        {({ deliveries }) => (
          <DataTable
            label="Messages"
            columns={columns}
            rows={deliveries}
            keyOf={({ id }) => id}
            empty={<Empty title="No messages" />}
          />
        )}
      </Loaded>
    </Section>
  );
}
