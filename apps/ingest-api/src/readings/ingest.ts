import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { LIMITS, SECOND } from '#domain';
import type { ParsedWrite } from '#formats';
import { Config } from '#platform';
import { Database, LogWriter, SeriesRegistry, isOutage } from '#storage';
import { readChunks } from '../http/body.js';
import { Metrics } from '../system/metrics.js';

/** The request bodies that may wait for a commit at once. Past this, senders are told to back off. */
const BYTES_IN_FLIGHT = 3 * LIMITS.writeBytes;
/** What a request costs to hold, however small its body. */
const REQUEST_BYTES = 16 * 1024;

/** A new buffer for each body would keep the garbage collector busy. */
const bodyRoom = Buffer.allocUnsafeSlow(4 * 2 ** 20);

/** The result holds only until the next call. */
function join(chunks: Buffer[]): Buffer {
  if (chunks.length === 1) return chunks[0];
  const size = chunks.reduce((sum, { length }) => sum + length, 0);
  if (size > bodyRoom.length) return Buffer.concat(chunks);
  chunks.reduce((at, chunk) => at + chunk.copy(bodyRoom, at), 0);
  return bodyRoom.subarray(0, size);
}

export interface Written {
  parsed: ParsedWrite;
  /** Readings committed. */
  stored: number;
}

/** The one write path: every protocol's parser leads here. */
@Injectable()
export class Ingest {
  readonly series: SeriesRegistry;
  private readonly writer: LogWriter;
  private bytesInFlight = 0;

  constructor(
    db: Database,
    config: Config,
    private readonly metrics: Metrics,
  ) {
    this.series = new SeriesRegistry(
      db,
      config.env.STILLWELL_SOURCE_TAGS,
      config.env.STILLWELL_MAX_SERIES,
    );
    this.writer = new LogWriter(db);
  }

  /** Resolves once the good readings are committed. `parse` must not keep the body. */
  async write(request: FastifyRequest, parse: (body: Buffer) => ParsedWrite): Promise<Written> {
    let held = 0;
    const hold = (bytes: number) => {
      held += bytes;
      if ((this.bytesInFlight += bytes) > BYTES_IN_FLIGHT) {
        throw new ServiceUnavailableException('Too many writes are waiting. Try again.');
      }
    };
    try {
      hold(REQUEST_BYTES);
      return await this.store(parse(join(await readChunks(request, LIMITS.writeBytes, hold))));
    } finally {
      this.bytesInFlight -= held;
    }
  }

  /** For senders that cannot be told to try again: waits out an outage, until `signal` aborts. */
  async storePatiently(parsed: ParsedWrite, signal: AbortSignal): Promise<Written> {
    for (;;) {
      try {
        return await this.store(parsed);
      } catch (error) {
        if (!isOutage(error)) throw error;
        await sleep(SECOND, undefined, { signal });
      }
    }
  }

  /** Resolves once the good readings are committed. */
  async store(parsed: ParsedWrite): Promise<Written> {
    const { batch } = parsed;
    const places = await this.series.place(batch.series, true, (i, cause) =>
      parsed.refuse(parsed.firstItems[i], cause),
    );
    await this.writer.write({ batch, places });
    const stored = places.includes(undefined)
      ? batch.index.subarray(0, batch.length).filter((i) => places[i]).length
      : batch.length;
    this.metrics.readingsWritten.inc(stored);
    this.metrics.itemsRefused.inc(parsed.refused + parsed.leftOut);
    return { parsed, stored };
  }
}
