import { Page } from '../../ui/page.js';

export function AlertPage() {
  return <Page title="Alert" />;
}
