import { leaveRoomForBuffers, runService } from '#platform';
import { createServer } from './http/server.js';
import { PARTS } from './parts.js';

leaveRoomForBuffers();
runService('ingest-api', PARTS, createServer);
