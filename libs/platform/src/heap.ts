import { setFlagsFromString } from 'node:v8';

/**
 * For a process that many buffers pass through. After a quiet spell V8 lets the heap grow by only a
 * tenth, buffers included, and then collects all of it twice a second, which halves the rate of writes.
 */
export function leaveRoomForBuffers(): void {
  setFlagsFromString('--heap-growing-percent=100');
}
