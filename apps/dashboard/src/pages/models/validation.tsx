import { Code, NativeSelect, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import type { ModelInfo } from '#domain';
import { api, call } from '../../api/client.js';
import { useMay } from '../../shell/session.js';
import { counted } from '../../ui/format.js';
import { More } from '../../ui/more.js';
import { Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { ConfusionMatrix, formatShare } from './confusion-matrix.js';
import { METHODS, TrainDialog } from './train-dialog.js';
import { useView } from './use-view.js';

function Settings({ metrics, settings }: ModelInfo) {
  const { tree = [], ...chosen } = settings as { tree?: string[] };
  const lines = Object.entries({ inputs: metrics, ...chosen }).map(
    ([name, value]) => `${name}: ${JSON.stringify(value)}`,
  );
  return (
    <More title="Inputs and settings">
      <Code block mah={320} tabIndex={0} role="group" aria-label="Inputs and settings">
        {[...lines, ...tree].join('\n')}
      </Code>
    </More>
  );
}

export function Validation({ newest }: { newest: ModelInfo }) {
  const { name } = newest;
  const { version: asked, change } = useView();
  const mayOperate = useMay('operate');
  const path = { name };
  const [isGoing, setGoing] = useState(false);
  const versions = api.useQuery(
    'get',
    '/api/v1/models/{name}/versions',
    { params: { path } },
    { enabled: !isGoing },
  ).data?.models ?? [newest];
  const model = versions.find(({ version }) => version === asked) ?? newest;
  const { version, method, rows, validation, notes } = model;
  const remove = (query: { version?: number }) => async () => {
    setGoing(query.version === undefined);
    await call('delete', '/api/v1/models/{name}', { params: { path, query } });
    change({ version: undefined }, true);
  };
  return (
    <Section
      title={`How well “${name}” does`}
      about={`${METHODS[method]}, on ${counted(rows, 'labelled row')}. Each was called by a model that had not seen it, in ${validation.folds} folds.`}
      actions={
        <>
          <NativeSelect
            aria-label="Version"
            size="xs"
            value={version}
            data={versions.map((one) => ({
              value: String(one.version),
              label: `Version ${one.version}`,
            }))}
            onChange={(event) => change({ version: Number(event.currentTarget.value) })}
          />
          {mayOperate && (
            <RowMenu
              name={name}
              actions={[
                model.select !== null && {
                  label: 'Train again',
                  dialog: (close) => (
                    <TrainDialog
                      again={model}
                      onClose={close}
                      onStarted={(id) => change({ training: id })}
                    />
                  ),
                },
                versions.length > 1 &&
                  dangerous(
                    `Delete version ${version}`,
                    `of ${name}`,
                    'Rules use the newest that is left.',
                    remove({ version }),
                  ),
                dangerous('Delete', name, 'Every version goes. The labels stay.', remove({})),
              ]}
            />
          )}
        </>
      }
    >
      <Stack gap="sm">
        <Text size="sm">
          Overall F1 <b>{formatShare(validation.f1)}</b>, recall{' '}
          <b>{formatShare(validation.recall)}</b>, share of alarms that were false{' '}
          <b>{formatShare(validation.falseAlarmShare)}</b>. With few incidents, these flatter a
          model.
        </Text>
        <ConfusionMatrix {...validation} />
        {notes.map((note) => (
          <Text key={note} size="sm" c="dimmed">
            {note}
          </Text>
        ))}
        <Settings {...model} />
      </Stack>
    </Section>
  );
}
