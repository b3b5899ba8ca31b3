import { runService } from '#platform';
import { Mapper } from './mapper.js';
import { Packer } from './packer.js';
import { Retainer } from './retainer.js';

runService('map-worker', { providers: [Mapper, Packer, Retainer] });
