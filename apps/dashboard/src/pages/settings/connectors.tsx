import { Badge } from '@mantine/core';
import type { Connector } from '#domain';
import { api, call, withId } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { useAction } from '../../api/use-action.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { formatCount } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { Ago } from '../../ui/time.js';
import { ConnectorDialog } from './connector-dialog.js';
import { CONNECTORS } from './connector-fields.js';
import { SecretDialog } from './secret-dialog.js';

const addressOf = (one: Connector) =>
  one.type === 'mqtt' ? one.url : (one.type === 'faro' ? one.origins : one.brokers)?.join(', ');

function State({ type, paused, status: { connected, lastError, lastErrorAt } }: Connector) {
  const [label, color] = paused
    ? ['Paused', 'gray']
    : type === 'faro'
      ? ['Listening', 'teal']
      : connected
        ? ['Connected', 'teal']
        : ['Not connected', 'red'];
  return (
    <Noted
      isError={color === 'red'}
      note={
        lastErrorAt !== null && (
          <>
            {lastError} (<Ago at={lastErrorAt} />)
          </>
        )
      }
    >
      <Badge color={color} miw="max-content">
        {label}
      </Badge>
    </Noted>
  );
}

const faroSettings = (name: string, key: string) => ({
  title: 'Settings for the Faro SDK',
  about: 'The key is no secret, as every visitor of the page can read it.',
  text: `initializeFaro({\n  url: '${location.origin}/collect',\n  apiKey: '${key}',\n  app: { name: ${JSON.stringify(name)} },\n});`,
});

function Actions({ connector }: { connector: Connector }) {
  const { id, name, paused } = connector;
  const toggle = useAction(() =>
    call('post', `/api/v1/connectors/{id}/${paused ? 'resume' : 'pause'}`, withId(id)),
  );
  return (
    <RowMenu
      name={name}
      actions={[
        { label: 'Edit', dialog: (close) => <ConnectorDialog old={connector} onClose={close} /> },
        connector.type === 'faro' && {
          label: 'Show its key',
          dialog: (close) => (
            <SecretDialog secret={faroSettings(name, connector.key)} onClose={close} />
          ),
        },
        { label: paused ? 'Resume' : 'Pause', run: toggle.mutate },
        dangerous('Delete', name, 'Its readings stay.', () =>
          call('delete', '/api/v1/connectors/{id}', withId(id)),
        ),
      ]}
    />
  );
}

const COLUMNS: Column<Connector>[] = [
  {
    title: 'Name',
    cell: (one) => (
      <Noted note={[CONNECTORS[one.type].label, addressOf(one)].filter(Boolean).join(', ')}>
        {one.name}
      </Noted>
    ),
  },
  { title: 'State', cell: (one) => <State {...one} /> },
  {
    title: 'Messages',
    kind: 'number',
    isMinor: true,
    cell: ({ status: { stored, skipped, backlog } }) => (
      <Noted
        note={[
          skipped && `${formatCount(skipped)} skipped`,
          backlog && `${formatCount(backlog)} readings behind`,
        ]
          .filter(Boolean)
          .join(', ')}
      >
        {formatCount(stored)}
      </Noted>
    ),
  },
  {
    title: 'Latest',
    isMinor: true,
    cell: ({ status: { lastStoredAt } }) =>
      lastStoredAt === null ? 'None yet' : <Ago at={lastStoredAt} />,
  },
  { title: 'Actions', kind: 'actions', cell: (one) => <Actions connector={one} /> },
];

export function Connectors() {
  const query = api.useQuery('get', '/api/v1/connectors', {}, LIVE);
  return (
    <Section
      title="Connectors"
      about="Standing links to brokers and web apps."
      flush
      actions={
        <DialogButton
          variant="filled"
          size="xs"
          dialog={(close) => <ConnectorDialog onClose={close} />}
        >
          Add a connector
        </DialogButton>
      }
    >
      <Loaded query={query}>
        {({ connectors }) => (
          <DataTable
            label="Connectors"
            columns={COLUMNS}
            rows={connectors}
            keyOf={({ id }) => id}
            empty={
              <Empty title="No connectors">
                Take readings from MQTT, Kafka or your web pages, or publish them to Kafka.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Section>
  );
}
