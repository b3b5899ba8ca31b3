export { RemoteWriteParser } from './remote-write.js';
