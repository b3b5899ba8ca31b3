import { Checkbox, Stack, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Scope, Token } from '#domain';
import { api, call, withId } from '../../api/client.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { capitalised } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty, Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { Ago } from '../../ui/time.js';
import { type Secret, SecretDialog } from './secret-dialog.js';

const SCOPES: Record<Scope, string> = {
  write: 'Sends readings. An agent needs nothing else',
  read: 'Looks at everything but settings',
  operate: 'Answers alerts, and edits rules, runs and reviews',
  admin: 'May do anything',
};

const COLUMNS: Column<Token>[] = [
  { title: 'Name', cell: ({ name }) => name },
  { title: 'Scopes', cell: ({ scopes }) => capitalised(scopes.join(', ')) },
  { title: 'Created', cell: ({ createdAt }) => <Ago at={createdAt} />, isMinor: true },
  {
    title: 'Actions',
    kind: 'actions',
    cell: ({ id, name }) => (
      <RowMenu
        name={name}
        actions={[
          dangerous('Revoke', name, 'Whatever uses this token is refused from then on.', () =>
            call('delete', '/api/v1/tokens/{id}', withId(id)),
          ),
        ]}
      />
    ),
  },
];

function Create({ onClose, onDone }: { onClose: () => void; onDone: (secret: Secret) => void }) {
  const [scopes, setScopes] = useState<Scope[]>(['write']);
  return (
    <FormDialog
      title="Create a token"
      submit="Create"
      onClose={onClose}
      act={({ name }) => call('post', '/api/v1/tokens', { body: { name: name!, scopes } })}
      onDone={({ name, token }) =>
        onDone({ title: `The token ${name}`, about: 'It is shown only this once.', text: token! })
      }
    >
      <TextInput name="name" label="Name" placeholder="What will use it" required data-autofocus />
      <Checkbox.Group label="Scopes" value={scopes} onChange={setScopes}>
        <Stack gap="xs" mt="xs">
          {Object.entries(SCOPES).map(([value, description]) => (
            <Checkbox key={value} label={capitalised(value)} {...{ value, description }} />
          ))}
        </Stack>
      </Checkbox.Group>
    </FormDialog>
  );
}

export function Tokens() {
  const query = api.useQuery('get', '/api/v1/tokens');
  const [secret, setSecret] = useState<Secret>();
  return (
    <Section
      title="Tokens"
      about="For agents, scripts and the command line."
      flush
      actions={
        <DialogButton
          variant="filled"
          size="xs"
          dialog={(close) => <Create onClose={close} onDone={setSecret} />}
        >
          Create a token
        </DialogButton>
      }
    >
      <Loaded query={query}>
        {({ tokens }) => (
          <DataTable
            label="Tokens"
            columns={COLUMNS}
            rows={tokens}
            keyOf={({ id }) => id}
            empty={<Empty title="No tokens" />}
          />
        )}
      </Loaded>
      <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
    </Section>
  );
}
