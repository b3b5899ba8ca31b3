import { Controller, Get, Header, ServiceUnavailableException } from '@nestjs/common';
import { type Status, WORKER_SERVICES, statusSchema } from '#domain';
import { Queues } from '#platform';
import { Database, isDiskFull, liveServices, readStatus } from '#storage';
import { Route } from '../http/route.js';
import { Metrics } from './metrics.js';

@Controller()
export class SystemController {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly metrics: Metrics,
  ) {}

  @Get('healthz')
  @Route('200 while this process is alive', { access: 'public' })
  health() {
    return { status: 'alive' };
  }

  @Get('readyz')
  @Route('200 when writes, runs and alerts can all be served', { access: 'public' })
  async ready() {
    const live = await liveServices(this.db);
    const missing = [
      ...WORKER_SERVICES.filter((service) => !live[service]),
      ...(this.queues.isUp ? [] : ['Redis']),
    ];
    if (missing.length > 0)
      throw new ServiceUnavailableException(`Not running: ${missing.join(', ')}`);
    if (await isDiskFull(this.db)) throw new ServiceUnavailableException("Postgres's disk is full");
    return { status: 'ready' };
  }

  @Get('api/v1/status')
  @Route('Backlogs and live services', { access: 'read', answer: statusSchema })
  status(): Promise<Status> {
    return readStatus(this.db);
  }

  @Get('metrics')
  @Header('content-type', 'text/plain; version=0.0.4; charset=utf-8')
  @Route('Prometheus metrics', { access: 'read' })
  scrape(): Promise<string> {
    return this.metrics.render();
  }
}
