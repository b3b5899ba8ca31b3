import { Box, Button, Flex, Group, Kbd, TextInput } from '@mantine/core';
import { type HotkeyItem, useHotkeys } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { getRouteApi } from '@tanstack/react-router';
import { useMemo, useState } from 'react';
import { useMay } from '../../shell/session.js';
import { ErrorNote } from '../../ui/error-note.js';
import { SuspectCard } from './suspect-card.js';
import { SuspectList } from './suspect-list.js';
import type { Suspect } from './suspects.js';
import { useDecisions, useVerdicts } from './use-decisions.js';

const route = getRouteApi('/review');
const PAGE = 50;
const USUAL_REASON = 'Reviewed among ranked outliers';

const isInPopup = ({ target }: KeyboardEvent) =>
  target instanceof Element && target.closest('[role=dialog], [role=menu]') !== null;

export function Stepper({ suspects }: { suspects: Suspect[] }) {
  const mayOperate = useMay('operate');
  const navigate = route.useNavigate();
  const within = (index: number) => Math.min(Math.max(index, 0), suspects.length - 1);
  // The URL follows a moment later, which is too late for a quick second key.
  const [at, setAt] = useState(within((route.useSearch().at ?? 1) - 1));
  const goTo = (index: number) => {
    setAt(within(index));
    void navigate({
      search: (was) => ({ ...was, at: within(index) + 1 }),
      replace: true,
      resetScroll: false,
    });
  };
  const offset = at - (at % PAGE);
  const page = useMemo(() => suspects.slice(offset, offset + PAGE), [suspects, offset]);
  const { verdictOf, error } = useVerdicts(page);
  const suspect = suspects[at];
  const verdict = verdictOf(suspect);

  const [reason, setReason] = useState('');
  const decisions = useDecisions();
  const decide = (action: 'accept' | 'reject') => {
    decisions.decide(suspect, action, reason.trim() || USUAL_REASON);
    if (at + 1 < suspects.length) goTo(at + 1);
    else notifications.show({ id: 'last', message: 'That was the last one.' });
  };
  // A review of a longer range is more than this page should take back.
  const isOwn =
    verdict?.from === suspect.from && verdict.to === suspect.to && verdict.series.length === 1;
  const undo = () => {
    const undone = decisions.undo(isOwn ? { suspect, id: verdict.id } : undefined);
    if (undone) goTo(suspects.indexOf(undone));
    else notifications.show({ id: 'undo', message: 'Go to a decision to undo it.' });
  };
  const moves = [
    { key: 'K', label: 'Previous', act: () => goTo(at - 1) },
    { key: 'J', label: 'Next', act: () => goTo(at + 1) },
  ];
  const changes = [
    { key: 'A', label: 'Accept', act: () => decide('accept') },
    { key: 'R', label: 'Reject', act: () => decide('reject') },
    { key: 'U', label: 'Undo', act: undo },
  ].filter(() => mayOperate);
  useHotkeys([
    ...moves.map(({ key, act }): HotkeyItem => [key, (event) => isInPopup(event) || act()]),
    // A key that is held down must not decide what nobody has seen.
    ...changes.map(({ key, act }): HotkeyItem => [
      key,
      (event) => event.repeat || isInPopup(event) || act(),
    ]),
  ]);
  const button = ({ key, label, act }: (typeof moves)[number]) => (
    <Button
      key={key}
      variant="default"
      px="sm"
      classNames={{ section: 'mantine-visible-from-sm' }}
      aria-keyshortcuts={key}
      rightSection={
        <Kbd size="xs" aria-hidden>
          {key}
        </Kbd>
      }
      onClick={act}
    >
      {label}
    </Button>
  );

  return (
    <Flex gap="md" direction={{ base: 'column', md: 'row' }}>
      <Box flex={1} miw={0}>
        <SuspectCard {...{ suspect, verdict }} title={`${at + 1} of ${suspects.length}`}>
          <Group gap="xs">
            {changes.map(button)}
            {mayOperate && (
              <TextInput
                aria-label="Reason"
                placeholder="A reason, for the record"
                flex="1 1 150px"
                value={reason}
                onChange={(event) => setReason(event.currentTarget.value)}
                // Back to the keys.
                onKeyDown={({ key, currentTarget }) =>
                  (key === 'Enter' || key === 'Escape') && currentTarget.blur()
                }
              />
            )}
            <Group gap="xs" ml="auto">
              {moves.map(button)}
            </Group>
          </Group>
          <ErrorNote error={error} />
        </SuspectCard>
      </Box>
      <Box w={{ md: 310 }} flex="none">
        <SuspectList
          {...{ page, offset, at, verdictOf, goTo }}
          size={PAGE}
          total={suspects.length}
        />
      </Box>
    </Flex>
  );
}
