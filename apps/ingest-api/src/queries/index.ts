import type { Parts } from '../http/parts.js';
import { DeletionController } from './deletion.controller.js';
import { OpenTsdbController } from './opentsdb/opentsdb.controller.js';
import { Queries } from './queries.js';
import { ReadingsController } from './readings.controller.js';
import { SeriesController } from './series.controller.js';
import { SourceHealthController } from './source-health.controller.js';

export const QUERIES: Parts = {
  controllers: [
    ReadingsController,
    SeriesController,
    SourceHealthController,
    DeletionController,
    OpenTsdbController,
  ],
  providers: [Queries],
};
