import { Group, Text } from '@mantine/core';
import logo from './logo.svg';

export function Brand({ heading }: { heading?: boolean }) {
  return (
    <Group gap={10} wrap="nowrap">
      <img src={logo} alt="" width={28} height={28} />
      <Text component={heading ? 'h1' : 'span'} fw={650} size="lg">
        Stillwell
      </Text>
    </Group>
  );
}
