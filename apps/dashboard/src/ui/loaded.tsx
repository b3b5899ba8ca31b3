import { Skeleton } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { isOutage } from '../api/client.js';
import { ErrorNote } from './error-note.js';

interface Props<Data> {
  query: UseQueryResult<Data, unknown>;
  /** Of the placeholder, so that the page does not jump. */
  height?: number;
  placeholder?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** A query's loading and error states. Through an outage, the last answer stays under the banner. */
export function Loaded<Data>({ query, height = 120, placeholder, children }: Props<Data>) {
  const { data, error, refetch } = query;
  if (data !== undefined && (!error || isOutage(error))) return children(data);
  if (error) return <ErrorNote error={error} retry={refetch} />;
  return (
    <div role="status" aria-label="Loading">
      {placeholder ?? <Skeleton height={height} />}
    </div>
  );
}
