export const DEFAULT_PORT = 4242;

export const WORKER_SERVICES = ['map-worker', 'reduce-worker', 'alerts'] as const;
export const SERVICES = ['ingest-api', ...WORKER_SERVICES] as const;
export type ServiceName = (typeof SERVICES)[number];
