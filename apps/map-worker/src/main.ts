import { runService } from '#platform';
import { Mapper } from './mapper.js';
import { Packer } from './packer.js';

runService('map-worker', { providers: [Mapper, Packer] });
