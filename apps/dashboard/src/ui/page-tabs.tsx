import { Stack, Tabs } from '@mantine/core';
import type { ComponentType } from 'react';

interface Props<Key extends string> {
  tabs: (readonly [key: Key, label: string, Panel: ComponentType])[];
  /** The first tab stands in for one that is not on offer. */
  value?: string;
  onChange: (key: Key) => void;
}

export function PageTabs<Key extends string>({ tabs, value, onChange }: Props<Key>) {
  const [chosen, , Panel] = tabs.find(([key]) => key === value) ?? tabs[0];
  return (
    <Tabs value={chosen} onChange={(key) => onChange(key as Key)}>
      <Tabs.List mb="md">
        {tabs.map(([key, label]) => (
          <Tabs.Tab key={key} value={key} px={{ base: 'xs', sm: 'md' }}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel value={chosen}>
        <Stack>
          <Panel />
        </Stack>
      </Tabs.Panel>
    </Tabs>
  );
}
