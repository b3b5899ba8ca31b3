import { Button } from '@mantine/core';
import { IconExternalLink } from '@tabler/icons-react';
import { getRouteApi } from '@tanstack/react-router';
import { useMay } from '../../shell/session.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { PageTabs } from '../../ui/page-tabs.js';
import { Page } from '../../ui/page.js';
import { Failures } from './failures.js';
import { QueueCards } from './queue-cards.js';
import { Runs } from './runs.js';
import { Schedules } from './schedules.js';
import { StartDialog } from './start-dialog.js';

const route = getRouteApi('/jobs');

export function JobsPage() {
  const { tab } = route.useSearch();
  const navigate = route.useNavigate();
  const [mayOperate, isAdmin] = [useMay('operate'), useMay('admin')];
  return (
    <Page
      title="Jobs"
      actions={
        <>
          {isAdmin && (
            <Button
              component="a"
              href="/admin/queues"
              target="_blank"
              variant="default"
              rightSection={<IconExternalLink size={15} />}
            >
              Bull Board
            </Button>
          )}
          {mayOperate && (
            <DialogButton variant="filled" dialog={(close) => <StartDialog onClose={close} />}>
              Start a run
            </DialogButton>
          )}
        </>
      }
    >
      <QueueCards />
      <PageTabs
        tabs={[
          ['runs', 'Runs', Runs],
          ['schedules', 'Schedules', Schedules],
          ['failures', 'Failed jobs', Failures],
        ]}
        value={tab}
        onChange={(tab) => void navigate({ to: '/jobs', search: { tab }, resetScroll: false })}
      />
    </Page>
  );
}
