import { Grid } from '@mantine/core';
import { api } from '../../api/client.js';
import { useMay } from '../../shell/session.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { ErrorNote } from '../../ui/error-note.js';
import { Page } from '../../ui/page.js';
import { LinkDialog } from './link-dialog.js';
import { Network } from './network.js';
import { SourceList } from './source-list.js';

export function SourcesPage() {
  const mayOperate = useMay('operate');
  const { data, error, refetch } = api.useQuery('get', '/api/v1/links');
  const links = data?.links ?? [];
  return (
    <Page
      title="Sources"
      about="The stations, hosts and rooms that sensors are mounted on."
      actions={
        mayOperate && (
          <DialogButton dialog={(close) => <LinkDialog onClose={close} />}>
            Link two sources
          </DialogButton>
        )
      }
    >
      <Grid>
        <Grid.Col span={{ base: 12, lg: links.length > 0 ? 7 : 12 }} miw={0}>
          <SourceList />
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 5 }} miw={0}>
          {links.length > 0 ? (
            <Network links={links} />
          ) : (
            <ErrorNote error={error} retry={refetch} />
          )}
        </Grid.Col>
      </Grid>
    </Page>
  );
}
