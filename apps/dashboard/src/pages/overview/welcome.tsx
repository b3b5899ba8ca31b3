import { Button, SimpleGrid, Text } from '@mantine/core';
import { useMay } from '../../shell/session.js';
import { Empty, Section } from '../../ui/page.js';
import { FileDrop } from '../import/file-drop.js';
import { AgentSettings } from './agent-settings.js';
import type { DemoState } from './demo.js';

/** Three ways to the first readings. */
export function Welcome({ demo }: { demo: DemoState }) {
  const [isAdmin, mayWrite] = [useMay('admin'), useMay('write')];
  if (!mayWrite)
    return (
      <Empty title="There are no readings yet">
        An operator can import a file, or connect an agent.
      </Empty>
    );
  return (
    <>
      <Text c="dimmed">There are no readings yet. Start in any of these ways.</Text>
      <SimpleGrid cols={{ base: 1, md: isAdmin ? 2 : 1 }}>
        {/* Only an admin can see whether anyone would be paged by it. */}
        {isAdmin && (
          <Section title="Watch the demo">
            <Text size="sm" mb="md" maw={520}>
              A made-up river flows past three stations. In ten seconds it has a storm, a spill,
              four spikes and a frozen probe. See which are sent, which are held, and why.
            </Text>
            <Button loading={demo.isRunning} onClick={demo.start}>
              Run the demo
            </Button>
          </Section>
        )}
        <Section title="Import a file">
          <FileDrop />
        </Section>
      </SimpleGrid>
      <Section title="Connect an agent">
        <AgentSettings />
      </Section>
    </>
  );
}
