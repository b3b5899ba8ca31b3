import type { ErrorComponentProps } from '@tanstack/react-router';
import { useEffect } from 'react';
import { ErrorNote } from '../ui/error-note.js';
import { TextLink } from '../ui/links.js';
import { Empty, Page } from '../ui/page.js';

export function Crashed({ error }: ErrorComponentProps) {
  // React keeps an error that it caught from the window, where Faro listens.
  useEffect(() => reportError(error), [error]);
  return (
    <Page title="This page failed">
      <ErrorNote error={error} retry={() => location.reload()} />
    </Page>
  );
}

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="There is no such page">
        <TextLink to="/">Go to the overview</TextLink>
      </Empty>
    </Page>
  );
}
