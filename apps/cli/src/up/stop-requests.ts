import { readFileSync } from 'node:fs';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Calls `stop` whenever we are asked to end, and returns the function that stops listening.
 * A second signal forces nothing, because under npm a single Ctrl-C arrives twice.
 */
export function onStopRequest(stop: () => void): () => void {
  for (const signal of SIGNALS) process.on(signal, stop);

  // Writing to a closed terminal or pipe must not cut the shutdown short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  // npm dies of SIGHUP without passing it on, and the shell under npx passes on nothing.
  const isUnderNpm = ['start', 'npx'].includes(process.env.npm_lifecycle_event ?? '');
  const first = lineage();
  const timer = isUnderNpm ? setInterval(() => lineage() === first || stop(), 250) : undefined;

  return () => {
    clearInterval(timer);
    for (const signal of SIGNALS) process.off(signal, stop);
  };
}

/** Our parent's pid, and its own parent's when it is only the shell that Debian leaves between. */
function lineage(): string {
  try {
    const stat = readFileSync(`/proc/${process.ppid}/stat`, 'utf8');
    return `${process.ppid} ${/^\d+ \(sh\) \w (\d+)/.exec(stat)?.[1] ?? ''}`.trim();
  } catch {
    return String(process.ppid);
  }
}
