import { Button, Group, NativeSelect, Stack } from '@mantine/core';
import { useState } from 'react';
import type { ModelInfo } from '#domain';
import { call } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { TextLink } from '../../ui/links.js';
import { Empty, Section } from '../../ui/page.js';
import { timesOf } from '../../ui/period.js';
import { RangeInput } from '../../ui/range-input.js';
import { RunOutcome } from '../../ui/run-outcome.js';
import { SelectionInput } from '../../ui/selection-input.js';
import { StateTimelines } from './state-timelines.js';
import { useView } from './use-view.js';

const UNTRAINED = [
  { value: 'bands', label: 'By bands of a percentage' },
  { value: 'ratio-bins', label: 'By ratio bins' },
] as const;

function ClassifyForm({ model }: { model?: ModelInfo }) {
  const { change, version, ...view } = useView();
  const [judge, setJudge] = useState(model ? 'model' : 'bands');
  const method = UNTRAINED.find(({ value }) => value === judge)?.value;
  const classify = useAction(
    () =>
      call('post', '/api/v1/runs', {
        body: {
          kind: 'classify',
          select: view.select,
          ...(method ? { method } : { model: model!.name, version }),
          ...timesOf(view, Date.now()),
        },
      }),
    { onDone: ({ id }) => change({ run: id, offset: undefined }) },
  );
  return (
    <Stack gap="xs">
      <SelectionInput
        value={view.select ?? ((!method && model?.select) || {})}
        onChange={(select) => change({ select }, true)}
      />
      <Group gap="xs">
        <RangeInput value={view} onChange={(period) => change(period, true)} />
        <NativeSelect
          aria-label="Judge"
          size="xs"
          data={[...(model ? [{ value: 'model', label: `By ${model.name}` }] : []), ...UNTRAINED]}
          value={judge}
          onChange={(event) => setJudge(event.currentTarget.value)}
        />
        <Button size="xs" ml="auto" loading={classify.isPending} onClick={() => classify.mutate()}>
          Classify
        </Button>
      </Group>
    </Stack>
  );
}

export function FaultStates({ model }: { model?: ModelInfo }) {
  const { run } = useView();
  const mayOperate = useMay('operate');
  return (
    <Section
      title="Fault states over time"
      about="Each source’s state at each of its readings, worst source first."
    >
      <Stack>
        {mayOperate && <ClassifyForm model={model} />}
        {run !== undefined ? (
          <RunOutcome key={run} id={run} kind="classify">
            {(done) =>
              done.request.rows === false ? (
                <Empty title="This run kept only a summary">
                  <TextLink to="/jobs/$id" params={{ id: run }} underline="always">
                    See its findings
                  </TextLink>
                </Empty>
              ) : (
                <StateTimelines run={done} />
              )
            }
          </RunOutcome>
        ) : (
          !mayOperate && (
            <Empty title="Nothing is classified yet">
              An operator can classify readings, and send you the link.
            </Empty>
          )
        )}
      </Stack>
    </Section>
  );
}
