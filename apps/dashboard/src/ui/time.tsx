import { useInterval } from '@mantine/hooks';
import { useSearch } from '@tanstack/react-router';
import { useState } from 'react';
import { MINUTE, SECOND, formatDuration } from '#domain/light';
import { usePerson } from '../shell/session.js';
import { formatTime, isZone } from './format.js';

const BROWSER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The zone that the header shows: the URL's, or else the account's, or else the browser's. */
export function useZone(): string {
  const chosen = useSearch({ strict: false, select: ({ tz }) => tz });
  return [chosen, usePerson().account?.timezone, BROWSER_ZONE].find(isZone) ?? 'UTC';
}

/** The present, renewed often enough for durations that people read. */
export function useNow(everyMs = 10 * SECOND): number {
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), everyMs, { autoInvoke: true });
  return now;
}

export function Time({ at }: { at: number }) {
  return <time dateTime={new Date(at).toISOString()}>{formatTime(at, useZone())}</time>;
}

export function Ago({ at }: { at: number }) {
  const [zone, ms] = [useZone(), useNow() - at];
  const span = formatDuration(Math.abs(ms)).replace(/\.\d/, '');
  return (
    <time dateTime={new Date(at).toISOString()} title={`${formatTime(at, zone)} ${zone}`}>
      {Math.abs(ms) < MINUTE ? 'just now' : ms > 0 ? `${span} ago` : `in ${span}`}
    </time>
  );
}
