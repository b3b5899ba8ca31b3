import { ActionIcon, Menu, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { IconMoon, IconSun, IconUserCircle } from '@tabler/icons-react';
import { call } from '../api/client.js';
import { useAction } from '../api/use-action.js';
import { usePerson } from './session.js';

export function AccountMenu() {
  const { name, account } = usePerson();
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  const signOut = useAction(async () => {
    await call('delete', '/api/v1/sessions/current');
    location.assign('/');
    // The page is on its way out, and asks for nothing more.
    await new Promise(() => {});
  });
  const quiet = { variant: 'subtle', color: 'gray', size: 'lg' };
  return (
    <>
      <ActionIcon
        {...quiet}
        aria-label={`Use the ${other} theme`}
        onClick={() => setColorScheme(other)}
      >
        {other === 'dark' ? <IconMoon size={18} /> : <IconSun size={18} />}
      </ActionIcon>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon {...quiet} aria-label="Your account">
            <IconUserCircle size={20} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown maw={280}>
          <Menu.Label>
            {name}, {account?.role ?? 'a token'}
          </Menu.Label>
          <Menu.Item onClick={() => signOut.mutate()}>Sign out</Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
