import { Anchor, AppShell, Burger, Group, NavLink } from '@mantine/core';
import { useDisclosure, useMediaQuery } from '@mantine/hooks';
import {
  IconActivityHeartbeat,
  IconAdjustments,
  IconBell,
  IconBinaryTree,
  IconChartLine,
  IconChecklist,
  IconFileImport,
  IconMapPin,
  IconSettings,
  IconStack2,
} from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { AccountMenu } from './account-menu.js';
import { Banners } from './banners.js';
import { Brand } from './brand.js';
import { ZonePicker } from './zone-picker.js';

const PAGES = [
  ['/', 'Overview', IconActivityHeartbeat],
  ['/alerts', 'Alerts', IconBell],
  ['/sources', 'Sources', IconMapPin],
  ['/explore', 'Explore', IconChartLine],
  ['/review', 'Review', IconChecklist],
  ['/rules', 'Rules', IconAdjustments],
  ['/import', 'Import', IconFileImport],
  ['/models', 'Models', IconBinaryTree],
  ['/jobs', 'Jobs', IconStack2],
  ['/settings', 'Settings', IconSettings],
] as const;

export function Layout({ children }: { children: ReactNode }) {
  const [isOpen, { toggle, close }] = useDisclosure();
  const isWide = useMediaQuery('(min-width: 48em)', true, { getInitialValueInEffect: false });
  return (
    <AppShell
      header={{ height: 52 }}
      navbar={{ width: 184, breakpoint: 'sm', collapsed: { mobile: !isOpen } }}
      padding={{ base: 'sm', sm: 'lg' }}
    >
      <AppShell.Header>
        <Group h="100%" px={{ base: 'xs', sm: 'md' }} gap="xs" wrap="nowrap">
          <Anchor href="#content" className="skip-link">
            Skip to the content
          </Anchor>
          <Burger
            opened={isOpen}
            onClick={toggle}
            hiddenFrom="sm"
            size="sm"
            aria-label="Pages"
            aria-expanded={isOpen}
          />
          <Brand />
          <Group ml="auto" gap={4} wrap="nowrap" miw={0}>
            <ZonePicker />
            <AccountMenu />
          </Group>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="xs" aria-label="Pages" inert={!isWide && !isOpen}>
        {PAGES.map(([to, label, Icon]) => (
          <NavLink
            key={to}
            component={Link}
            to={to}
            activeOptions={{ exact: to === '/', includeSearch: false }}
            label={label}
            leftSection={<Icon size={18} stroke={1.6} aria-hidden />}
            onClick={close}
            bdrs="md"
          />
        ))}
      </AppShell.Navbar>
      <AppShell.Main id="content" tabIndex={-1} style={{ outline: 0 }}>
        <Banners />
        {children}
      </AppShell.Main>
    </AppShell>
  );
}
