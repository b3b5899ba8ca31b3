import { Badge, Button, Group, Switch } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import { useState } from 'react';
import type { Subscription } from '#domain';
import { describeFilter } from '#domain/light';
import { api, call, withId } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay, usePerson } from '../../shell/session.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { capitalised } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Older } from '../../ui/older.js';
import { Empty, Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { Messages } from './messages.js';
import { type Secret, SecretDialog } from './secret-dialog.js';
import { SubscriptionDialog, nameOf } from './subscription-dialog.js';

const route = getRouteApi('/settings');
const PAGE = 50;

function Actions({ subscription }: { subscription: Subscription }) {
  const { id, disabled } = subscription;
  const test = useAction(
    async () => {
      const { state, error } = await call('post', '/api/v1/subscriptions/{id}/test', withId(id));
      if (state !== 'sent') throw new Error(error ?? 'The message is still waiting to be sent.');
    },
    { done: 'The test message was delivered.' },
  );
  const toggle = useAction(() =>
    call('patch', '/api/v1/subscriptions/{id}', { ...withId(id), body: { disabled: !disabled } }),
  );
  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      <Button
        variant="default"
        size="xs"
        flex="none"
        loading={test.isPending}
        onClick={() => test.mutate()}
      >
        Send a test
      </Button>
      <RowMenu
        name={nameOf(subscription)}
        actions={[
          {
            label: 'Edit',
            dialog: (close) => <SubscriptionDialog old={subscription} onClose={close} />,
          },
          { label: disabled ? 'Turn on' : 'Turn off', run: toggle.mutate },
          dangerous('Delete', nameOf(subscription), 'Messages not yet sent are dropped.', () =>
            call('delete', '/api/v1/subscriptions/{id}', withId(id)),
          ),
        ]}
      />
    </Group>
  );
}

const describeExtras = ({ standby, remindEvery, escalate }: Subscription) =>
  [
    standby && 'on standby',
    remindEvery && `reminds every ${remindEvery}`,
    escalate && `escalates after ${escalate.after}`,
  ]
    .filter(Boolean)
    .join(', ');

const COLUMNS: Column<Subscription>[] = [
  {
    title: 'To',
    cell: (one) => (
      <Noted note={one.channel.to ?? one.channel.url}>
        {nameOf(one)} {one.disabled && <Badge color="orange">Off</Badge>}
      </Noted>
    ),
  },
  {
    title: 'Hears of',
    isMinor: true,
    cell: (one) => (
      <Noted note={capitalised(describeExtras(one))}>{describeFilter(one.match)}</Noted>
    ),
  },
];

function Owner({ accountId, resident }: Subscription) {
  const { data } = api.useQuery('get', '/api/v1/accounts');
  if (resident) return resident === 'confirmed' ? 'A resident' : 'A resident, unconfirmed';
  return accountId === null ? 'A token' : data?.accounts.find(({ id }) => id === accountId)?.name;
}

export function Subscriptions() {
  const search = route.useSearch();
  const navigate = route.useNavigate();
  const [isAdmin, { account }] = [useMay('admin'), usePerson()];
  const isEveryone = isAdmin && (search.everyone === true || !account);
  const { before } = search;
  const query = api.useQuery(
    'get',
    '/api/v1/subscriptions',
    { params: { query: { before, limit: PAGE, own: String(!isEveryone) } } },
    { placeholderData: keepPreviousData },
  );
  const [secret, setSecret] = useState<Secret>();
  const showSecret = ({ secret: text }: Subscription) => {
    const about = 'Your receiver can check each message with it. It is shown only this once.';
    if (text) setSecret({ title: 'The signing secret', about, text });
  };
  const owner: Column<Subscription> = {
    title: 'Whose',
    cell: (one) => <Owner {...one} />,
    isMinor: true,
  };
  const newestFirst = query.data?.subscriptions.toReversed() ?? [];
  return (
    <>
      <Section
        title={isEveryone ? "Everyone's subscriptions" : 'Your subscriptions'}
        flush
        actions={
          <>
            {isAdmin && account && (
              <Switch
                label="Everyone's"
                checked={isEveryone}
                onChange={({ target }) =>
                  void navigate({
                    to: '/settings',
                    search: { everyone: target.checked || undefined },
                  })
                }
              />
            )}
            <DialogButton
              variant="filled"
              size="xs"
              dialog={(close) => <SubscriptionDialog onClose={close} onDone={showSecret} />}
            >
              Subscribe
            </DialogButton>
          </>
        }
      >
        <Loaded query={query}>
          {() => (
            <DataTable
              label="Subscriptions"
              columns={[
                ...COLUMNS,
                ...(isEveryone ? [owner] : []),
                {
                  title: 'Actions',
                  kind: 'actions',
                  cell: (one) => <Actions subscription={one} />,
                },
              ]}
              rows={newestFirst}
              keyOf={({ id }) => id}
              empty={
                <Empty title="No subscriptions">
                  Subscribe to hear of alerts by email, push, Slack, PagerDuty or webhook.
                </Empty>
              }
            />
          )}
        </Loaded>
        <Older
          items={newestFirst}
          size={PAGE}
          before={before}
          onChange={(before) => void navigate({ to: '/settings', search: { ...search, before } })}
        />
        <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
      </Section>
      <Messages subscriptions={newestFirst} />
    </>
  );
}
