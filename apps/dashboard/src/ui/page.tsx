import { Box, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { type ReactNode, useId } from 'react';

interface Props {
  title: string;
  /** A line under the title. */
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Heading({ title, about, actions, order, id }: Props & { order: 1 | 2; id?: string }) {
  return (
    <Group justify="space-between" align="flex-start" gap="xs">
      <Box flex="1 1 200px" miw={0}>
        <Title order={order} id={id}>
          {title}
        </Title>
        {about && (
          <Text component="div" size="sm" c="dimmed" mt={2}>
            {about}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Page({ children, ...heading }: Props) {
  useDocumentTitle(`${heading.title} · Stillwell`);
  return (
    <Stack maw={1400} mx="auto">
      <Heading {...heading} order={1} />
      {children}
    </Stack>
  );
}

/** A titled card. With `flush`, a list or table runs to its edges. */
export function Section({ children, flush, ...heading }: Props & { flush?: boolean }) {
  const id = useId();
  return (
    <Paper component="section" aria-labelledby={id} withBorder miw={0} style={{ overflow: 'clip' }}>
      <Box p="md" pb="sm">
        <Heading {...heading} order={2} id={id} />
      </Box>
      {flush
        ? children
        : children && (
            <Box p="md" pt={0}>
              {children}
            </Box>
          )}
    </Paper>
  );
}

/** Says that there is nothing, and what to do about it. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <Stack align="center" ta="center" gap={6} px="md" py="xl">
      <Text fw={500}>{title}</Text>
      {children && (
        <Text component="div" size="sm" c="dimmed" maw={480}>
          {children}
        </Text>
      )}
    </Stack>
  );
}
