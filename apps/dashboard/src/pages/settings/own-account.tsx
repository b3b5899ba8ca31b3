import {
  Button,
  Checkbox,
  Group,
  PasswordInput,
  SimpleGrid,
  Stack,
  Switch,
  TextInput,
} from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Account, OwnChange, QuietHours } from '#domain';
import { call } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { usePerson } from '../../shell/session.js';
import { ErrorNote } from '../../ui/error-note.js';
import { capitalised } from '../../ui/format.js';
import { Section } from '../../ui/page.js';
import { useZone } from '../../ui/time.js';
import { ZoneSelect } from '../../ui/zone-select.js';

const DAYS: NonNullable<QuietHours['days']> = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const SEVERITIES: QuietHours['except'] = ['info', 'warning', 'critical'];
const NIGHTS: QuietHours = { from: '22:00', to: '07:00', except: ['critical'] };

interface FormProps {
  submit: string;
  done: string;
  changeOf: () => OwnChange;
  onDone?: () => void;
  children: ReactNode;
}

function OwnForm({ submit, done, changeOf, onDone, children }: FormProps) {
  const save = useAction(async () => call('patch', '/api/v1/me', { body: changeOf() }), {
    done,
    onDone,
    isErrorShown: true,
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <Stack gap="sm">
        {children}
        <ErrorNote error={save.error} />
        <Button type="submit" mr="auto" loading={save.isPending}>
          {submit}
        </Button>
      </Stack>
    </form>
  );
}

function Choices<Value extends string>(props: {
  label: string;
  all: Value[];
  value: Value[];
  onChange: (value: Value[]) => void;
}) {
  const { all, ...group } = props;
  return (
    <Checkbox.Group {...group}>
      <Group gap="lg" mt={6} style={{ rowGap: 8 }}>
        {all.map((one) => (
          <Checkbox key={one} value={one} label={capitalised(one)} />
        ))}
      </Group>
    </Checkbox.Group>
  );
}

function Profile({ account }: { account: Account }) {
  const shownZone = useZone();
  const [timezone, setTimezone] = useState(account.timezone ?? shownZone);
  const [quietHours, setQuietHours] = useState(account.quietHours);
  const change = (changed: Partial<QuietHours>) => setQuietHours({ ...quietHours!, ...changed });
  return (
    <Section title={account.name} about={capitalised(account.role)}>
      <OwnForm submit="Save" done="Saved." changeOf={() => ({ timezone, quietHours })}>
        <ZoneSelect
          label="Your time zone"
          description="For these pages, your messages and your quiet hours"
          value={timezone}
          onChange={(zone) => setTimezone(zone!)}
        />
        <Switch
          label="Quiet hours"
          description="Messages wait until they are over"
          checked={quietHours !== null}
          onChange={({ target }) => setQuietHours(target.checked ? NIGHTS : null)}
        />
        {quietHours && (
          <>
            <Group grow>
              {(['from', 'to'] as const).map((end) => (
                <TextInput
                  key={end}
                  type="time"
                  label={capitalised(end)}
                  value={quietHours[end]}
                  onChange={({ target }) => change({ [end]: target.value })}
                />
              ))}
            </Group>
            <Choices
              label="Beginning on"
              all={DAYS}
              value={quietHours.days ?? DAYS}
              onChange={(days) => change({ days: days.length < DAYS.length ? days : undefined })}
            />
            <Choices
              label="Send these all the same"
              all={SEVERITIES}
              value={quietHours.except}
              onChange={(except) => change({ except })}
            />
          </>
        )}
      </OwnForm>
    </Section>
  );
}

const BLANK = { current: '', next: '', again: '' };

function Password({ account: { name, hasPassword } }: { account: Account }) {
  const [typed, setTyped] = useState(BLANK);
  const field = (key: keyof typeof BLANK, label: string, description?: string) => (
    <PasswordInput
      {...{ label, description }}
      required
      withAsterisk={false}
      autoComplete={key === 'current' ? 'current-password' : 'new-password'}
      value={typed[key]}
      onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
    />
  );
  const changeOf = () => {
    if (typed.next !== typed.again) throw new Error('The two new passwords differ.');
    return { password: typed.next, currentPassword: typed.current || undefined };
  };
  return (
    <Section
      title="Password"
      about={hasPassword ? 'Changing it signs you out everywhere else.' : 'You have none yet.'}
    >
      <OwnForm
        submit="Set the password"
        done="Your password is set."
        changeOf={changeOf}
        onDone={() => setTyped(BLANK)}
      >
        {/* Tells a password manager whose it is. */}
        <input hidden readOnly autoComplete="username" value={name} />
        {hasPassword && field('current', 'Current password')}
        {field('next', 'New password', 'At least 10 characters')}
        {field('again', 'The same again')}
      </OwnForm>
    </Section>
  );
}

export function OwnAccount() {
  const account = usePerson().account!;
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
      <Profile account={account} />
      <Password account={account} />
    </SimpleGrid>
  );
}
