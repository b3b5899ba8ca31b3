import { Anchor, Button } from '@mantine/core';
import { useState } from 'react';
import type { Label, Review } from '#domain';
import {
  HOUR,
  MAX_TIME,
  MIN_TIME,
  type TimeRange,
  describeFilter,
  formatSeries,
} from '#domain/light';
import { call, withId } from '../../api/client.js';
import { DECIDED, undoReview } from '../../api/reviews.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { counted, formatTime } from '../../ui/format.js';
import { Noted } from '../../ui/noted.js';
import { Section } from '../../ui/page.js';
import { Pager } from '../../ui/pager.js';
import { withMargins } from '../../ui/period.js';
import { Ago, useZone } from '../../ui/time.js';
import type { Marked } from './use-marked.js';

const PAGE = 10;

const ofLabel = ({ id, label, metric, tags, exact, from, to, author, createdAt }: Label) => ({
  from,
  to,
  author,
  createdAt,
  key: `label ${id}`,
  what: `Labelled ${label}`,
  note: describeFilter({ metric: metric ?? undefined, tags, exact }),
  takeBack: 'Delete',
  act: (): Promise<unknown> => call('delete', '/api/v1/labels/{id}', withId(id)),
});
type Row = ReturnType<typeof ofLabel>;

function ofReview(review: Review): Row {
  const { id, action, series, startOffset, endOffset, reason } = review;
  const subject =
    series.length > 1 ? counted(series.length, 'series', 'series') : formatSeries(series[0]);
  return {
    ...review,
    key: `review ${id}`,
    what: DECIDED[action] + (action === 'drift' ? ` by ${startOffset} to ${endOffset}` : ''),
    note: `${subject}: ${reason}`,
    takeBack: 'Undo',
    act: () => undoReview(id),
  };
}

export function MarkedList({
  marked,
  onShow,
}: {
  marked: Marked;
  onShow: (range: TimeRange) => void;
}) {
  const [zone, mayOperate] = [useZone(), useMay('operate')];
  const [asked, setOffset] = useState(0);
  const takeBack = useAction((row: Row) => row.act(), { done: 'Taken back.' });
  const all = marked.flatMap(({ labels, reviews }) => [
    ...labels.map(ofLabel),
    ...reviews.map(ofReview),
  ]);
  const rows = [...new Map(all.map((row) => [row.key, row])).values()].sort(
    (a, b) => b.createdAt - a.createdAt,
  );
  if (rows.length === 0) return null;
  const offset = asked < rows.length ? asked : 0;

  const when = ({ from, to }: Row) => {
    const start = from > MIN_TIME ? formatTime(from, zone) : 'The start';
    const text =
      to - from === 1 ? start : `${start} to\n${to <= MAX_TIME ? formatTime(to, zone) : 'the end'}`;
    if (from <= MIN_TIME || to > MAX_TIME) return text;
    return (
      <Anchor
        component="button"
        inherit
        ta="left"
        style={{ whiteSpace: 'pre' }}
        onClick={() => onShow(withMargins({ from, to }, HOUR))}
      >
        {text}
      </Anchor>
    );
  };
  const columns: Column<Row>[] = [
    { title: 'What', cell: ({ what, note }) => <Noted note={note}>{what}</Noted> },
    { title: 'When', cell: when },
    {
      title: 'By',
      isMinor: true,
      cell: ({ author, createdAt }) => <Noted note={<Ago at={createdAt} />}>{author}</Noted>,
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (row) =>
        mayOperate && (
          <Button variant="default" size="xs" onClick={() => takeBack.mutate(row)}>
            {row.takeBack}
          </Button>
        ),
    },
  ];
  return (
    <Section
      title="Labels and corrections in view"
      about="Where they overlap, the newest wins."
      flush
    >
      <DataTable
        label="Labels and corrections"
        columns={columns}
        rows={rows.slice(offset, offset + PAGE)}
        keyOf={({ key }) => key}
        empty={null}
      />
      <Pager
        things="labels and corrections"
        total={rows.length}
        size={PAGE}
        offset={offset}
        onChange={setOffset}
      />
    </Section>
  );
}
