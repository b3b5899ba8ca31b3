// Takes a workbook on standard input, and answers with its sheets or with why it has none.
import { buffer } from 'node:stream/consumers';
import { messageOf } from '#domain/light';
import { sheetsOf } from '#formats';

const MAX_UNPACKED_BYTES = 160 * 1024 * 1024;

// Unpacked bytes lie outside the heap, where its limit does not reach.
setInterval(
  () => process.memoryUsage().arrayBuffers > MAX_UNPACKED_BYTES && process.exit(1),
  20,
).unref();

const answer = await sheetsOf(await buffer(process.stdin)).catch((error: unknown) =>
  error instanceof RangeError ? process.exit(1) : messageOf(error),
);
process.stdout.write(JSON.stringify(answer));
