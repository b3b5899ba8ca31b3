export const DEFAULT_PORT = 4242;

/** The URL by which a machine reaches its own server that listens on `host`. */
export function localUrl(host: string, port: number): string {
  const reachable = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}

export const WORKER_SERVICES = ['map-worker', 'reduce-worker', 'alerts'] as const;
export const SERVICES = ['ingest-api', ...WORKER_SERVICES] as const;
export type ServiceName = (typeof SERVICES)[number];
