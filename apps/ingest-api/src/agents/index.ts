import type { Parts } from '../http/parts.js';
import { Browsers } from './browsers.js';
import { ConnectorsController } from './connectors/connectors.controller.js';
import { ConnectorReports } from './connectors/reports.js';
import { ConnectorRunner } from './connectors/runner.js';
import { FaroController } from './faro.controller.js';
import { InfluxController } from './influx.controller.js';
import { OpenTsdbController } from './opentsdb.controller.js';
import { PrometheusController } from './prometheus.controller.js';
import { Telnet } from './telnet.js';

export const AGENTS: Parts = {
  controllers: [
    InfluxController,
    OpenTsdbController,
    PrometheusController,
    FaroController,
    ConnectorsController,
  ],
  providers: [Telnet, Browsers, ConnectorReports, ConnectorRunner],
};
