import { Button, Group, Modal, NativeSelect, Stack, Text } from '@mantine/core';
import { type ChangeEvent, useState } from 'react';
import { type SeriesName, type TimeRange, describeFilter, formatSeries } from '#domain/light';
import { api } from '../../api/client.js';
import { seriesParams } from '../../api/series.js';
import { selectOne } from '../../chart/use-chart.js';
import { counted, formatTime } from '../../ui/format.js';
import { useZone } from '../../ui/time.js';
import { useView } from './use-view.js';

const FORMATS = [
  { value: 'csv', label: 'CSV' },
  { value: 'parquet', label: 'Parquet' },
  { value: 'arff', label: 'ARFF' },
  { value: 'opentsdb', label: 'OpenTSDB text' },
];
const VALUES = [
  { value: 'raw', label: 'Raw, as they were written' },
  { value: 'cleaned', label: 'Cleaned, with corrections applied' },
];

interface Props {
  shown: SeriesName[];
  times: Partial<TimeRange>;
  onClose: () => void;
}

export function ExportDialog({ shown, times: { from, to }, onClose }: Props) {
  const { select: filter = {}, layers } = useView();
  const zone = useZone();
  const choices = [
    ...(shown.length > 1 ? [{ label: 'Those on screen', selections: shown.map(selectOne) }] : []),
    ...shown.map((one) => ({ label: formatSeries(one), selections: [selectOne(one)] })),
    { label: `All that the filter matches: ${describeFilter(filter)}`, selections: [filter] },
  ];
  const [chosen, setChosen] = useState({
    nth: '0',
    format: 'csv',
    values: layers.includes('cleaned') ? 'cleaned' : 'raw',
  });
  const field = (name: keyof typeof chosen) => ({
    value: chosen[name],
    onChange: (event: ChangeEvent<HTMLSelectElement>) =>
      setChosen({ ...chosen, [name]: event.currentTarget.value }),
  });
  const { nth, ...how } = chosen;
  const [select, ...others] = choices[Number(nth)].selections;
  const found = api.useQuery('get', '/api/v1/series', seriesParams(select, { limit: 1 })).data;
  const query = new URLSearchParams({ select: JSON.stringify(select), ...how });
  for (const other of others) query.append('also', JSON.stringify(other));
  if (from !== undefined) query.set('from', String(from));
  if (to !== undefined) query.set('to', String(to));
  return (
    <Modal opened onClose={onClose} title="Export readings">
      <Stack>
        <NativeSelect
          label="Series"
          data={choices.map(({ label }, i) => ({ label, value: String(i) }))}
          {...field('nth')}
        />
        <NativeSelect label="Values" data={VALUES} {...field('values')} />
        <NativeSelect label="Format" data={FORMATS} {...field('format')} />
        <Text size="sm" c="dimmed">
          Every reading{found && ` of ${counted(found.total + others.length, 'series', 'series')}`}
          {from !== undefined && ` from ${formatTime(from, zone)}`}
          {to !== undefined && ` until ${formatTime(to, zone)}`}. The file’s times are in UTC.
        </Text>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Close
          </Button>
          <Button component="a" href={`/api/v1/export?${query}`} download>
            Download
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
