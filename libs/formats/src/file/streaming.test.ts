import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { importOptionsSchema } from '#domain';
import { readFile } from './index.js';
import { hostFor, lines, minute, read } from './testing.js';

describe('streaming', () => {
  it('gives back any readings, wherever the bytes are cut', async () => {
    const reading = fc.record({
      date: fc.date({
        min: new Date('1900-01-01'),
        max: new Date('2100-01-01'),
        noInvalidDate: true,
      }),
      value: fc.oneof(
        fc.double({ noNaN: true, noDefaultInfinity: true }),
        fc.integer().map((whole) => whole / 1000),
      ),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(
          reading.filter(({ value }) => value !== -9999),
          { minLength: 1 },
        ),
        fc.array(fc.integer({ min: 1, max: 9000 }), { minLength: 1 }),
        fc.integer({ min: 0, max: 300 }),
        fc.constantFrom('utf8', 'utf16le' as const),
        async (rows, sizes, shift, encoding) => {
          // The title puts the end of the reader's first 64 KiB among the rows.
          const title = '-'.repeat((encoding === 'utf8' ? 65_536 : 32_768) - shift);
          const body = rows.map(
            ({ date, value }) => `${date.toISOString()},${value},"é\r\n""🌊"\r\n`,
          );
          const file = Buffer.from(`\uFEFF${title}\r\ntime,v,note\r\n${body.join('')}`, encoding);
          const { readings } = await read(file, {}, [...sizes, 500]);
          expect(readings).toEqual({
            v: rows.map(
              ({ date, value }) => `${date.toISOString().replace(/(\.000)?Z/, '')}=${value}`,
            ),
          });
        },
      ),
    );
  });

  it('counts repeated times as a set would, in any order', async () => {
    const stretch = fc.tuple(
      fc.nat(60),
      fc.integer({ min: -3, max: 3 }),
      fc.integer({ min: 1, max: 12 }),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(stretch, { minLength: 1 }), async (stretches) => {
        const times = stretches.flatMap(([start, step, length]) =>
          Array.from({ length }, (_, i) => start + i * step),
        );
        const { report } = await read(
          `time,v\n${lines(times.length, (i) => `${minute(times[i])},1`)}`,
        );
        const { size } = new Set(times);
        expect(report).toMatchObject({ readings: size, duplicated: times.length - size });
      }),
    );
  });

  it('reads at most one batch beyond the one that is being stored', async () => {
    let sent = 0;
    async function* file() {
      yield Buffer.from('time,a,b,c,d,e,f,g,h,i,j\n');
      for (; sent < 60; sent++) {
        yield Buffer.from(lines(1000, (i) => minute(1000 * sent + i) + ',1'.repeat(10)));
      }
    }
    const sentAtStore: number[] = [];
    const { report } = await readFile(
      file(),
      importOptionsSchema.parse({}),
      hostFor(async () => {
        await new Promise((resolve) => setTimeout(resolve, 20));
        sentAtStore.push(sent);
      }),
    );
    expect(report.readings).toBe(600_000);
    expect(sentAtStore).toHaveLength(3);
    expect(sentAtStore[0]).toBeLessThan(55);
  });
});
