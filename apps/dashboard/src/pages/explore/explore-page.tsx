import { Page } from '../../ui/page.js';

export function ExplorePage() {
  return <Page title="Explore" />;
}
