import { Anchor } from '@mantine/core';
import { useEffect, useEffectEvent } from 'react';
import type { ModelInfo } from '#domain';
import { describeFilter } from '#domain/light';
import { api } from '../../api/client.js';
import { queryClient } from '../../api/queries.js';
import { useMay } from '../../shell/session.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Page, Section } from '../../ui/page.js';
import { RunOutcome } from '../../ui/run-outcome.js';
import { Ago } from '../../ui/time.js';
import { formatShare } from './confusion-matrix.js';
import { FaultStates } from './fault-states.js';
import { METHODS, TrainDialog } from './train-dialog.js';
import { useView } from './use-view.js';
import { Validation } from './validation.js';

/** Turns to a model once it has been trained. */
function Trained({ name }: { name: string }) {
  const { change } = useView();
  const show = useEffectEvent(() =>
    change({ model: name, version: undefined, training: undefined }, true),
  );
  useEffect(() => void queryClient.invalidateQueries().then(show), []);
  return null;
}

function ModelList({ models, chosen }: { models: ModelInfo[]; chosen?: ModelInfo }) {
  const { change } = useView();
  const columns: Column<ModelInfo>[] = [
    {
      title: 'Model',
      cell: ({ name, select }) => (
        <Noted note={select ? describeFilter(select) : 'From a table'}>
          <Anchor
            component="button"
            inherit
            ta="left"
            fw={name === chosen?.name ? 700 : undefined}
            aria-current={name === chosen?.name}
            onClick={() => change({ model: name, version: undefined })}
          >
            {name}
          </Anchor>
        </Noted>
      ),
    },
    { title: 'Classes', cell: ({ classes }) => classes.join(', ') },
    { title: 'Method', isMinor: true, cell: ({ method }) => METHODS[method] },
    { title: 'Trained', isMinor: true, cell: ({ createdAt }) => <Ago at={createdAt} /> },
    { title: 'F1', kind: 'number', cell: ({ validation }) => formatShare(validation.f1) },
  ];
  return (
    <Section title="Trained models" flush>
      <DataTable
        label="Models"
        columns={columns}
        rows={models}
        keyOf={({ name }) => name}
        empty={
          <Empty title="No model has been trained">
            In{' '}
            <TextLink to="/explore" search={{ drag: 'mark' }} underline="always">
              Explore
            </TextLink>
            , label some ranges “normal” and others with the name of a fault. A model learns to tell
            them apart.
          </Empty>
        }
      />
    </Section>
  );
}

export function ModelsPage() {
  const { model, training, change } = useView();
  const mayOperate = useMay('operate');
  const list = api.useQuery('get', '/api/v1/models');
  const models = list.data?.models ?? [];
  const chosen = models.find(({ name }) => name === model) ?? models.at(0);
  return (
    <Page
      title="Models"
      actions={
        mayOperate && (
          <DialogButton
            variant="filled"
            dialog={(close) => (
              <TrainDialog onClose={close} onStarted={(id) => change({ training: id })} />
            )}
          >
            Train a model
          </DialogButton>
        )
      }
    >
      {training !== undefined && (
        <Section title="Training">
          <RunOutcome key={training} id={training} kind="train">
            {({ summary }) => <Trained name={String(summary?.name)} />}
          </RunOutcome>
        </Section>
      )}
      <Loaded query={list} height={200}>
        {() => (
          <>
            <ModelList models={models} chosen={chosen} />
            {chosen && <Validation key={chosen.name} newest={chosen} />}
            <FaultStates key={`states ${chosen?.name}`} model={chosen} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
