export { PutParser } from './put.js';
