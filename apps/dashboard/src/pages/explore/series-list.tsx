import { Anchor, Box, Checkbox, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { keepPreviousData } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { type SeriesName as Name, describeFilter, keyOf } from '#domain/light';
import { api } from '../../api/client.js';
import { type ListedSeries, seriesParams } from '../../api/series.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { More } from '../../ui/more.js';
import { Empty, Section } from '../../ui/page.js';
import { Pager } from '../../ui/pager.js';
import { SelectionInput } from '../../ui/selection-input.js';
import { SeriesName } from '../../ui/series-name.js';
import { Ago } from '../../ui/time.js';
import { MOST_SHOWN } from './routes.js';
import { useView } from './use-view.js';

const PAGE = 25;

function SearchBox({ value = '', onChange }: { value?: string; onChange: (q?: string) => void }) {
  const ref = useRef<HTMLInputElement>(null);
  const change = useDebouncedCallback((text: string) => onChange(text.trim() || undefined), 200);
  // It follows the URL, but never while someone is typing.
  useEffect(() => {
    if (ref.current && ref.current !== document.activeElement) ref.current.value = value;
  }, [value]);
  return (
    <TextInput
      ref={ref}
      type="search"
      aria-label="Search series"
      placeholder="Search metrics and tags"
      leftSection={<IconSearch size={16} />}
      defaultValue={value}
      onChange={(event) => change(event.currentTarget.value)}
    />
  );
}

function Extent({ count, last }: ListedSeries) {
  return (
    <Text span display="block" size="xs" c="dimmed">
      {counted(count, 'reading')}
      {last !== null && (
        <>
          , last <Ago at={last} />
        </>
      )}
    </Text>
  );
}

export function SeriesList({ shown }: { shown?: Name[] }) {
  const { select = {}, q, offset = 0, show, change } = useView();
  const list = api.useQuery(
    'get',
    '/api/v1/series',
    seriesParams(select, { q, offset, limit: PAGE }),
    {
      placeholderData: keepPreviousData,
    },
  );
  const chosen = show ?? shown?.map(({ metric, tags }) => ({ metric, tags })) ?? [];
  const filter = describeFilter(select);

  const checkbox = (series: ListedSeries) => {
    const { metric, tags } = series;
    const others = chosen.filter((one) => keyOf(one) !== keyOf(series));
    const isChosen = others.length < chosen.length;
    return (
      <Checkbox
        key={keyOf(series)}
        className="row-link"
        styles={{ labelWrapper: { flex: 1, minWidth: 0 } }}
        checked={isChosen}
        disabled={others.length >= MOST_SHOWN}
        onChange={() => change({ show: isChosen ? others : [...others, { metric, tags }] })}
        label={
          <>
            <SeriesName {...series} />
            <Extent {...series} />
          </>
        }
      />
    );
  };
  return (
    <Section
      title="Series"
      flush
      about={
        chosen.length === 0 ? (
          `Tick up to ${MOST_SHOWN}.`
        ) : (
          <>
            {chosen.length} of at most {MOST_SHOWN}.{' '}
            <Anchor
              component="button"
              inherit
              underline="always"
              onClick={() => change({ show: [] })}
            >
              Clear
            </Anchor>
          </>
        )
      }
    >
      <Stack gap={6} px="md" pb="sm">
        <SearchBox value={q} onChange={(text) => change({ q: text, offset: undefined }, true)} />
        <More title={filter === 'everything' ? 'Filter by metric and tags' : `Only ${filter}`}>
          <SelectionInput
            value={select}
            // The charts stay as they are, while one looks for more to add.
            onChange={(next) => change({ select: next, show: chosen, offset: undefined })}
          />
        </More>
      </Stack>
      <Loaded query={list} height={300}>
        {({ total, series }) => (
          <>
            {total === 0 && <Empty title="No series match" />}
            <Box
              key={offset}
              mah={{ base: 230, md: 'calc(100vh - 350px)' }}
              style={{ overflowY: 'auto' }}
            >
              {series.map(checkbox)}
            </Box>
            <Pager
              things="series"
              {...{ total, offset }}
              size={PAGE}
              onChange={(to) => change({ offset: to || undefined })}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
