import { Badge } from '@mantine/core';
import { api, call, withId } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { type Column, DataTable } from '../../ui/data-table.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Noted } from '../../ui/noted.js';
import { Empty, Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { Ago } from '../../ui/time.js';
import { useFollow } from './run-button.js';
import { RunBadge, subjectOf, titleOf } from './run-words.js';
import { type Schedule, ScheduleDialog } from './schedule-dialog.js';

function Actions({ schedule }: { schedule: Schedule }) {
  const { id, name, paused } = schedule;
  const run = useAction(() => call('post', '/api/v1/schedules/{id}/run', withId(id)), {
    onDone: useFollow(),
  });
  const toggle = useAction(() =>
    call('post', `/api/v1/schedules/{id}/${paused ? 'resume' : 'pause'}`, withId(id)),
  );
  return (
    <RowMenu
      name={name}
      actions={[
        { label: 'Run now', run: run.mutate },
        { label: 'Edit', dialog: (close) => <ScheduleDialog old={schedule} onClose={close} /> },
        { label: paused ? 'Resume' : 'Pause', run: toggle.mutate },
        dangerous('Delete', name, 'Its runs and their rows go with it.', () =>
          call('delete', '/api/v1/schedules/{id}', withId(id)),
        ),
      ]}
    />
  );
}

const COLUMNS: Column<Schedule>[] = [
  {
    title: 'Schedule',
    cell: ({ id, name, run, window }) => (
      <Noted
        note={`${titleOf(run.kind as string)}: ${subjectOf(run)}${window ? `, over the last ${window}` : ''}`}
      >
        <TextLink to="/jobs" search={{ scheduleId: id }}>
          {name}
        </TextLink>
      </Noted>
    ),
  },
  {
    title: 'Next',
    cell: ({ every, cron, timezone, nextAt }) => (
      <Noted note={every ? `Every ${every}` : `${cron} ${timezone}`}>
        {nextAt === null ? <Badge color="gray">Paused</Badge> : <Ago at={nextAt} />}
      </Noted>
    ),
  },
  {
    title: 'Latest run',
    isMinor: true,
    cell: ({ lastRun }) =>
      lastRun ? (
        <Noted note={lastRun.error} isError>
          <RunBadge state={lastRun.state} />{' '}
          <TextLink to="/jobs/$id" params={{ id: lastRun.id }}>
            <Ago at={lastRun.createdAt} />
          </TextLink>
        </Noted>
      ) : (
        'None yet'
      ),
  },
];

const ACTIONS: Column<Schedule> = {
  title: 'Actions',
  kind: 'actions',
  cell: (one) => <Actions schedule={one} />,
};

export function Schedules() {
  const mayOperate = useMay('operate');
  return (
    <Section
      title="Schedules"
      about="Runs that repeat. What they find goes to those who subscribe to findings."
      flush
      actions={
        mayOperate && (
          <DialogButton size="xs" dialog={(close) => <ScheduleDialog onClose={close} />}>
            Schedule a run
          </DialogButton>
        )
      }
    >
      <Loaded query={api.useQuery('get', '/api/v1/schedules', {}, LIVE)}>
        {({ schedules }) => (
          <DataTable
            label="Schedules"
            columns={mayOperate ? [...COLUMNS, ACTIONS] : COLUMNS}
            rows={schedules}
            keyOf={({ id }) => id}
            empty={<Empty title="Nothing is scheduled" />}
          />
        )}
      </Loaded>
    </Section>
  );
}
