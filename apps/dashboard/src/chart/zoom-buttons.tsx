import { ActionIcon } from '@mantine/core';
import { IconChevronLeft, IconChevronRight, IconZoomIn, IconZoomOut } from '@tabler/icons-react';
import { MAX_TIME, MIN_TIME, type TimeRange } from '#domain/light';

/** Where each end goes, in lengths of the range. */
const MOVES = [
  ['Earlier', IconChevronLeft, -0.5, -0.5],
  ['Zoom out', IconZoomOut, -1, 1],
  ['Zoom in', IconZoomIn, 1 / 3, -1 / 3],
  ['Later', IconChevronRight, 0.5, 0.5],
] as const;

/** What a drag does, and the way back, for the keyboard. */
export function ZoomButtons({
  range,
  onChange,
}: {
  range: TimeRange;
  onChange: (range: TimeRange) => void;
}) {
  const length = range.to - range.from;
  return (
    <ActionIcon.Group>
      {MOVES.map(([label, Icon, from, to]) => (
        <ActionIcon
          key={label}
          variant="default"
          size={30}
          aria-label={label}
          title={label}
          onClick={() =>
            onChange({
              from: Math.max(Math.floor(range.from + from * length), MIN_TIME),
              to: Math.min(Math.ceil(range.to + to * length), MAX_TIME),
            })
          }
        >
          <Icon size={16} />
        </ActionIcon>
      ))}
    </ActionIcon.Group>
  );
}
