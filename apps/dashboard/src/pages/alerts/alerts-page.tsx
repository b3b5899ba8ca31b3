import { Page } from '../../ui/page.js';

export function AlertsPage() {
  return <Page title="Alerts" />;
}
