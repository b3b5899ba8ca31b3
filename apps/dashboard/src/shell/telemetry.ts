// The dashboard's own errors and web vitals. Loaded after the first page, so as not to slow it.
import {
  ErrorsInstrumentation,
  FetchTransport,
  SessionInstrumentation,
  WebVitalsInstrumentation,
  initializeFaro,
} from '@grafana/faro-web-sdk';
import { OWN_APP } from '#domain/light';
import { HEADERS } from '../api/client.js';
import { OTHER_COLLECTOR } from './served.js';

let isStarted = false;

export function startTelemetry(): void {
  if (isStarted) return;
  isStarted = true;
  initializeFaro({
    app: { name: OWN_APP },
    transports: [
      new FetchTransport(
        OTHER_COLLECTOR
          ? { url: OTHER_COLLECTOR }
          : { url: '/collect', requestOptions: { headers: HEADERS } },
      ),
    ],
    instrumentations: [
      new SessionInstrumentation(),
      new ErrorsInstrumentation(),
      new WebVitalsInstrumentation(),
    ],
    // A page's query holds series names, which are nobody else's business.
    beforeSend: (item) => ({
      ...item,
      meta: { ...item.meta, page: { url: location.origin + location.pathname } },
    }),
  });
}
