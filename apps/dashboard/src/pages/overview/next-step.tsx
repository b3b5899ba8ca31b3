import { Group, Paper, Text } from '@mantine/core';
import type { Overview } from '#domain';
import { useMay } from '../../shell/session.js';
import { ButtonLink } from '../../ui/links.js';

/** What still stands between readings and someone being told. */
export function NextStep({ hasRules, hasSubscriptions }: Overview) {
  const mayOperate = useMay('operate');
  if (hasRules ? hasSubscriptions : !mayOperate) return null;
  return (
    <Paper withBorder px="md" py="sm">
      <Group justify="space-between" gap="xs">
        <Text size="sm">
          {hasRules
            ? 'Nobody has subscribed, so alerts are only shown here.'
            : 'Readings are here, but no rule watches them.'}
        </Text>
        {hasRules ? (
          <ButtonLink to="/settings" size="xs">
            Subscribe
          </ButtonLink>
        ) : (
          <ButtonLink to="/rules/new" size="xs">
            Write a rule
          </ButtonLink>
        )}
      </Group>
    </Paper>
  );
}
