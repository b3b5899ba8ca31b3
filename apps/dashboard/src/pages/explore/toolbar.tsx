import { Chip, Group, Loader, NativeSelect, SegmentedControl } from '@mantine/core';
import { durationMs } from '#domain/light';
import { useMay } from '../../shell/session.js';
import { HORIZONS, type Layer } from './routes.js';
import { useView } from './use-view.js';

/** How much of the past stands beside a forecast, in horizons. */
const PAST = 4;

/** What is drawn over the readings, and what a drag does. `last` is the newest reading's time. */
export function Toolbar({ last, isRunning }: { last: number; isRunning: boolean }) {
  const { layers, forecast, drag, change } = useView();
  const mayOperate = useMay('operate');
  const chip = (value: Layer, label: string) => (
    <Chip value={value} size="xs" variant="light" radius="md">
      {label}
    </Chip>
  );
  const forecastFor = (chosen: string) => {
    const horizon = HORIZONS.find((one) => one === chosen);
    const period = horizon && {
      from: last - PAST * durationMs(horizon),
      to: undefined,
      last: undefined,
    };
    change({ forecast: horizon, ...period });
  };
  return (
    <Group justify="space-between" gap="xs">
      <Group gap={6} role="group" aria-label="Layers">
        <Chip.Group multiple value={layers} onChange={(chosen) => change({ layers: chosen }, true)}>
          {chip('flags', 'Flags')}
          {chip('labels', 'Labels')}
          {chip('cleaned', 'Cleaned')}
          {mayOperate && chip('outliers', 'Outliers')}
        </Chip.Group>
        {mayOperate && (
          <NativeSelect
            aria-label="Forecast"
            size="xs"
            value={forecast ?? ''}
            data={[
              { value: '', label: 'No forecast' },
              ...HORIZONS.map((value) => ({ value, label: `Forecast ${value}` })),
            ]}
            onChange={(event) => forecastFor(event.currentTarget.value)}
          />
        )}
        {isRunning && <Loader size="xs" role="status" aria-label="Loading" />}
      </Group>
      {mayOperate && (
        <SegmentedControl
          aria-label="What a drag does"
          size="xs"
          value={drag ?? 'zoom'}
          data={[
            { value: 'zoom', label: 'Drag to zoom' },
            { value: 'mark', label: 'Drag to mark' },
          ]}
          onChange={(chosen) => change({ drag: chosen === 'mark' ? chosen : undefined }, true)}
        />
      )}
    </Group>
  );
}
