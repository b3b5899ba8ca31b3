import { Page } from '../../ui/page.js';

export function RulesPage() {
  return <Page title="Rules" />;
}
