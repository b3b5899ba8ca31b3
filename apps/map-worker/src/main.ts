import { leaveRoomForBuffers, runService } from '#platform';
import { Mapper } from './mapper.js';
import { Packer } from './packer.js';
import { Retainer } from './retainer.js';

leaveRoomForBuffers();
runService('map-worker', { providers: [Mapper, Packer, Retainer] });
