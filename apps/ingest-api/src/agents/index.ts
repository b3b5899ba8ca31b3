import type { Parts } from '../http/parts.js';
import { InfluxController } from './influx.controller.js';
import { OpenTsdbController } from './opentsdb.controller.js';
import { PrometheusController } from './prometheus.controller.js';
import { Telnet } from './telnet.js';

export const AGENTS: Parts = {
  controllers: [InfluxController, OpenTsdbController, PrometheusController],
  providers: [Telnet],
};
