import { PasswordInput, Radio, Stack, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Account, AccountChange, AccountRequest, Role } from '#domain';
import { api, call, withId } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { usePerson } from '../../shell/session.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { capitalised } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { Ago } from '../../ui/time.js';
import { type Secret, SecretDialog } from './secret-dialog.js';

const ROLES: Record<Role, string> = {
  viewer: 'Looks at everything, and subscribes',
  operator: 'Also answers alerts, imports, and edits rules, runs and reviews',
  admin: 'Also manages accounts, tokens and connectors',
};

function RoleChoice({ role }: { role: Role }) {
  return (
    <Radio.Group name="role" label="Role" defaultValue={role}>
      <Stack gap="xs" mt="xs">
        {Object.entries(ROLES).map(([value, description]) => (
          <Radio key={value} label={capitalised(value)} {...{ value, description }} />
        ))}
      </Stack>
    </Radio.Group>
  );
}

function Edit({ account: { id, name, role }, onClose }: { account: Account; onClose: () => void }) {
  return (
    <FormDialog
      title={name}
      submit="Save"
      done="Saved."
      onClose={onClose}
      act={(body: AccountChange) => call('patch', '/api/v1/accounts/{id}', { ...withId(id), body })}
    >
      <RoleChoice role={role} />
      <PasswordInput
        name="password"
        label="New password"
        description="Leave it empty to keep theirs"
        autoComplete="new-password"
      />
    </FormDialog>
  );
}

export function Accounts() {
  const query = api.useQuery('get', '/api/v1/accounts');
  const own = usePerson().account;
  const [secret, setSecret] = useState<Secret>();
  const link = useAction(async (name: string) => {
    const { url } = await call('post', '/api/v1/sign-in-links', { body: { name } });
    const about = 'It works once, within an hour. Whoever opens it is signed in as them.';
    setSecret({ title: `A sign-in link for ${name}`, about, text: url });
  });
  const columns: Column<Account>[] = [
    { title: 'Name', cell: ({ id, name }) => <Noted note={id === own?.id && 'You'}>{name}</Noted> },
    { title: 'Role', cell: ({ role }) => capitalised(role) },
    { title: 'Time zone', cell: ({ timezone }) => timezone ?? 'Not set', isMinor: true },
    { title: 'Created', cell: ({ createdAt }) => <Ago at={createdAt} />, isMinor: true },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (account) => (
        <RowMenu
          name={account.name}
          actions={[
            { label: 'Edit', dialog: (close) => <Edit account={account} onClose={close} /> },
            { label: 'Make a sign-in link', run: () => link.mutate(account.name) },
            account.id !== own?.id &&
              dangerous(
                'Delete',
                account.name,
                'They are signed out, and their subscriptions end.',
                () => call('delete', '/api/v1/accounts/{id}', withId(account.id)),
              ),
          ]}
        />
      ),
    },
  ];
  const add = (close: () => void) => (
    <FormDialog
      title="Add an account"
      submit="Add"
      onClose={close}
      act={(body) => call('post', '/api/v1/accounts', { body: body as AccountRequest })}
      onDone={({ name, password }) =>
        setSecret({
          title: `The password of ${name}`,
          about: 'It is shown only this once. They can change it under Settings.',
          text: password!,
        })
      }
    >
      <TextInput name="name" label="Name" required autoComplete="off" data-autofocus />
      <RoleChoice role="viewer" />
    </FormDialog>
  );
  return (
    <Section
      title="Accounts"
      about="The people who can sign in."
      flush
      actions={
        <DialogButton variant="filled" size="xs" dialog={add}>
          Add an account
        </DialogButton>
      }
    >
      <Loaded query={query}>
        {({ accounts }) => (
          <DataTable
            label="Accounts"
            columns={columns}
            rows={accounts}
            keyOf={({ id }) => id}
            empty={<Empty title="Nobody has an account" />}
          />
        )}
      </Loaded>
      <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
    </Section>
  );
}
