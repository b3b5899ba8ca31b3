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
  const parent = process.ppid;
  const timer = isUnderNpm ? setInterval(() => process.ppid === parent || stop(), 250) : undefined;

  return () => {
    clearInterval(timer);
    for (const signal of SIGNALS) process.off(signal, stop);
  };
}
