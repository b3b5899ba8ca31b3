import { Button, Group, Tabs, Text } from '@mantine/core';
import { call } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { Copyable } from '../../ui/copyable.js';

const AGENTS: Record<string, (url: string, token: string) => string> = {
  Telegraf: (url, token) => `[[outputs.influxdb_v2]]
  urls = ["${url}"]
  token = "${token}"
  organization = "any"
  bucket = "telegraf"`,
  Prometheus: (url, token) => `remote_write:
  - url: ${url}/api/v1/write
    authorization:
      credentials: ${token}`,
  'Influx lines': (url, token) => `curl ${url}/write \\
  -H 'Authorization: Bearer ${token}' \\
  -d 'turbidity,station=mill value=6.2'`,
  OpenTSDB: (url, token) => `curl ${url}/api/put \\
  -H 'Authorization: Bearer ${token}' \\
  -d '{"metric": "turbidity", "timestamp": '$(date +%s)', "value": 6.2, "tags": {"station": "mill"}}'`,
};

export function AgentSettings() {
  const isAdmin = useMay('admin');
  const made = useAction(() =>
    call('post', '/api/v1/tokens', { body: { name: 'agents', scopes: ['write'] } }),
  );
  const token = made.data?.token;
  return (
    <>
      <Tabs defaultValue="Telegraf">
        <Tabs.List mb="sm">
          {Object.keys(AGENTS).map((name) => (
            <Tabs.Tab key={name} value={name}>
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {Object.entries(AGENTS).map(([name, settings]) => (
          <Tabs.Panel key={name} value={name}>
            <Copyable
              label={`Settings for ${name}`}
              text={settings(location.origin, token ?? 'TOKEN')}
            />
          </Tabs.Panel>
        ))}
      </Tabs>
      <Group mt="sm" gap="xs">
        {isAdmin && !token && (
          <Button
            variant="default"
            size="xs"
            loading={made.isPending}
            onClick={() => made.mutate()}
          >
            Fill in a new token
          </Button>
        )}
        <Text size="sm" c="dimmed">
          {token
            ? 'Copy it now, as it is shown only once.'
            : 'An agent needs a token that may write, which an admin makes.'}
        </Text>
      </Group>
    </>
  );
}
