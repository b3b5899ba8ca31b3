// The part of the platform that needs no Nest, BullMQ or TypeORM, for the supervisor to stay small.
export { restWhenIdle } from './rest.js';
