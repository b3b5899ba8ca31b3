// The body that Grafana Faro's web SDK posts. Logs, events and traces are no readings, and are ignored.
import { InputError, textSchema } from '#domain';
import { isJsonObject } from '../parsed.js';

const ERRORS = 'browser_errors';
const VITALS = ['cls', 'fcp', 'fid', 'inp', 'lcp', 'ttfb'];
const NAME_LENGTH = 100;

/** What the SDK reports by itself. These never count against an app's limit, so no one can crowd them out. */
export const STANDARD_BROWSER_METRICS: ReadonlySet<string> = new Set([
  ERRORS,
  ...VITALS.map((vital) => `browser_web_vitals_${vital}`),
]);

export interface FaroReport {
  /** The name that the page gives itself. */
  app?: string;
  readings: { metric: string; v: number }[];
}

const objectsIn = (list: unknown) => (Array.isArray(list) ? list.filter(isJsonObject) : []);

export function parseFaro(body: unknown): FaroReport {
  if (!isJsonObject(body) || !isJsonObject(body.meta))
    throw new InputError('The body must be a JSON object with meta, as Faro sends');
  const readings: FaroReport['readings'] = [];
  for (const { type, values } of objectsIn(body.measurements)) {
    if (typeof type !== 'string' || !isJsonObject(values) || type.length > NAME_LENGTH) continue;
    for (const [name, v] of Object.entries(values)) {
      // A vital comes with figures such as `delta`, whose meaning differs from vital to vital.
      if (type === 'web-vitals' && !VITALS.includes(name)) continue;
      if (typeof v !== 'number' || !Number.isFinite(v) || name.length > NAME_LENGTH) continue;
      readings.push({ metric: `browser_${type}_${name}`.replace(/[^\p{L}\p{N}_]/gu, '_'), v });
    }
  }
  const errors = objectsIn(body.exceptions).length;
  if (errors > 0) readings.push({ metric: ERRORS, v: errors });
  const name = isJsonObject(body.meta.app) ? body.meta.app.name : undefined;
  return { app: textSchema.safeParse(name).data, readings };
}
