import { getRouteApi } from '@tanstack/react-router';
import { useMay, usePerson } from '../../shell/session.js';
import { PageTabs } from '../../ui/page-tabs.js';
import { Empty, Page } from '../../ui/page.js';
import { Accounts } from './accounts.js';
import { Audit } from './audit.js';
import { Connectors } from './connectors.js';
import { OwnAccount } from './own-account.js';
import { Residents } from './residents.js';
import { Subscriptions } from './subscriptions.js';
import { Tokens } from './tokens.js';

const route = getRouteApi('/settings');

const ADMIN_TABS = [
  ['accounts', 'Accounts', Accounts],
  ['tokens', 'Tokens', Tokens],
  ['connectors', 'Connectors', Connectors],
  ['residents', 'Residents', Residents],
  ['audit', 'Audit log', Audit],
] as const;

export function SettingsPage() {
  const { tab } = route.useSearch();
  const navigate = route.useNavigate();
  const { account } = usePerson();
  const isAdmin = useMay('admin');
  return (
    <Page title="Settings">
      {account || isAdmin ? (
        <PageTabs
          tabs={[
            ['subscriptions', 'Subscriptions', Subscriptions],
            ...(account ? [['account', 'Your account', OwnAccount] as const] : []),
            ...(isAdmin ? ADMIN_TABS : []),
          ]}
          value={tab}
          onChange={(tab) => void navigate({ to: '/settings', search: { tab } })}
        />
      ) : (
        <Empty title="A token has no settings">
          Sign in with an account to subscribe to alerts.
        </Empty>
      )}
    </Page>
  );
}
