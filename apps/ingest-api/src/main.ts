import { runService } from '#platform';
import { createServer } from './http/server.js';
import { PARTS } from './parts.js';

runService('ingest-api', PARTS, createServer);
