import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Counter, Gauge, Histogram, collectDefaultMetrics, register } from 'prom-client';
import { SERVICES } from '#domain';
import { Queues } from '#platform';
import { Database, readStatus } from '#storage';

const gauge = (name: string, help: string, labelNames: string[] = []) =>
  new Gauge({ name: `stillwell_${name}`, help, labelNames });

/** This process's own figures, and the whole system's as Postgres and Redis know them. */
@Injectable()
export class Metrics {
  readonly readingsWritten = new Counter({
    name: 'stillwell_readings_written_total',
    help: 'Readings committed by write requests',
  });
  readonly itemsRefused = new Counter({
    name: 'stillwell_items_refused_total',
    help: 'Lines and points refused',
  });
  private readonly requests = new Histogram({
    name: 'stillwell_http_request_seconds',
    help: 'Time to answer',
    labelNames: ['route', 'status'],
  });
  private readonly counts = {
    series: gauge('series', 'Series stored'),
    unpackedReadings: gauge('unpacked_readings', 'Readings not yet in blocks'),
    unevaluatedReadings: gauge(
      'unevaluated_readings',
      'Readings not yet checked against the rules',
    ),
    activeRuns: gauge('active_runs', 'Runs queued or running'),
    openAlerts: gauge('open_alerts', 'Alerts pending or firing'),
    pendingDeliveries: gauge('pending_deliveries', 'Messages not yet sent'),
    failedDeliveries: gauge('failed_deliveries', 'Messages given up on'),
  };
  private readonly processes = gauge('processes', 'Live processes', ['service']);
  private readonly jobs = gauge('jobs', 'BullMQ jobs', ['queue', 'state']);
  private isSampling = false;

  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
  ) {}

  observe(request: FastifyRequest, reply: FastifyReply): void {
    const labels = { route: request.routeOptions.url ?? 'unknown', status: reply.statusCode };
    this.requests.observe(labels, reply.elapsedTime / 1000);
  }

  async render(): Promise<string> {
    // These keep a fast timer running, so they start only once somebody is scraping.
    if (!this.isSampling) collectDefaultMetrics();
    this.isSampling = true;

    const status = await readStatus(this.db);
    for (const [key, count] of Object.entries(this.counts))
      count.set(status[key as keyof typeof this.counts]);
    for (const service of SERVICES) this.processes.set({ service }, status.services[service] ?? 0);
    this.jobs.reset();
    for (const queue of this.queues.isUp ? this.queues.all : []) {
      for (const [state, count] of Object.entries(await queue.getJobCounts()))
        this.jobs.set({ queue: queue.name, state }, count);
    }
    return register.metrics();
  }
}
