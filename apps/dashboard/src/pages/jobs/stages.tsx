import './stages.css';
import { Text, Timeline } from '@mantine/core';
import type { RunStages, Step } from '#domain';
import { formatDuration } from '#domain/light';
import { counted } from '../../ui/format.js';

const MOST_WITH_WORDS = 48;
const ERRORS_SHOWN = 5;

const COLORS: Record<Step['state'], string> = {
  waiting: 'gray',
  running: 'blue',
  done: 'teal',
  failed: 'red',
  skipped: 'gray',
  unknown: 'gray',
};

function describe({ state, startedAt, finishedAt, attempts }: Step): string {
  const took =
    state === 'done' && startedAt && finishedAt
      ? ` in ${formatDuration(finishedAt - startedAt)}`
      : '';
  return `${state}${took}${attempts > 1 ? `, attempt ${attempts}` : ''}`;
}

type Named = Step & { name: string };

function Steps({ label, steps }: { label: string; steps: Named[] }) {
  const isCrowded = steps.length > MOST_WITH_WORDS;
  return (
    <>
      <ol className="steps" aria-label={label} data-crowded={isCrowded || undefined}>
        {steps.map((step) => {
          const color = `--mantine-color-${COLORS[step.state]}`;
          const words = `${step.name}: ${describe(step)}`;
          return isCrowded ? (
            <li key={step.name} title={words} style={{ background: `var(${color}-5)` }} />
          ) : (
            <li
              key={step.name}
              style={{ background: `var(${color}-light)`, color: `var(${color}-light-color)` }}
            >
              <b>{step.name}</b> {describe(step)}
            </li>
          );
        })}
      </ol>
      {steps
        .filter(({ error }) => error)
        .slice(0, ERRORS_SHOWN)
        .map(({ name, error }) => (
          <Text key={name} size="xs" mt={6} c="var(--mantine-color-error)">
            {name}: {error}
          </Text>
        ))}
    </>
  );
}

function describeShards(shards: Step[]): string {
  const counts = Object.keys(COLORS).flatMap((state) => {
    const { length } = shards.filter((shard) => shard.state === state);
    return length > 0 ? `${length} ${state}` : [];
  });
  return [counted(shards.length, 'shard'), counts.join(', ')].filter(Boolean).join(': ');
}

const worstOf = (steps: Step[]) =>
  (['failed', 'running', 'waiting', 'skipped', 'unknown'] as const).find((state) =>
    steps.some((step) => step.state === state),
  ) ?? 'done';

export function Stages({ plan, stages }: RunStages) {
  return (
    <Timeline active={stages.length} bulletSize={12} lineWidth={2}>
      <Timeline.Item color={COLORS[plan.state]} title="Planning">
        <Steps label="Planning" steps={[{ ...plan, name: 'Plan' }]} />
      </Timeline.Item>
      {stages.map(({ shards, reduce }, i) => (
        <Timeline.Item
          key={i}
          mt="md"
          color={COLORS[worstOf([...(shards ?? []), reduce])]}
          title={`Stage ${i + 1}`}
        >
          <Text size="xs" c="dimmed">
            {shards
              ? describeShards(shards)
              : reduce.state === 'done'
                ? 'The queues keep only recent shards.'
                : reduce.state === 'skipped'
                  ? 'Not carried out.'
                  : 'Its shards are not planned yet.'}
          </Text>
          {shards && (
            <Steps
              label={`Shards of stage ${i + 1}`}
              steps={shards.map((shard, n) => ({ ...shard, name: `Map ${n + 1}` }))}
            />
          )}
          <Steps label={`Reduce step of stage ${i + 1}`} steps={[{ ...reduce, name: 'Reduce' }]} />
        </Timeline.Item>
      ))}
    </Timeline>
  );
}
