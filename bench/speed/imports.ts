// A large CSV file through `stillwell import`, in both layouts.
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { seededRandom } from '#algorithms';
import { type ImportReport, SECOND } from '#domain';
import type { Api } from '../api.js';
import { measureLoad, printLoads } from './load.js';
import { scaled } from './measure.js';

const BYTES = scaled(100e6);
const METRICS = [
  'turbidity',
  'level',
  'temperature',
  'ph',
  'oxygen',
  'conductance',
  'battery',
  'rain',
];
const STATIONS = Array.from({ length: 25 }, (_, i) => `station-${i}`);

/** `rowsAt` gives one time's rows, and takes a drifting value for each of its series in turn. */
async function writeCsv(
  path: string,
  header: string,
  rowsAt: (time: string, next: () => string) => string,
) {
  const random = seededRandom('imports');
  const levels: number[] = [];
  const file = await open(path, 'w');
  let readings = 0;
  let text = `${header}\n`;
  for (let t = Date.UTC(2020, 0), size = 0; size < BYTES; t += 10 * SECOND) {
    let i = 0;
    const next = () => (20 + (levels[i] = 0.99 * (levels[i++] ?? 0) + random() - 0.5)).toFixed(2);
    text += rowsAt(new Date(t).toISOString().slice(0, 19).replace('T', ' '), next);
    readings += i;
    if (text.length < 1e6) continue;
    size += (await file.write(text)).bytesWritten;
    text = '';
  }
  await file.close();
  return readings;
}

export async function imports(api: Api): Promise<void> {
  console.log(`Importing ${BYTES / 1e6} MB of CSV with the command, once each`);
  const dir = await mkdtemp(join(tmpdir(), 'stillwell-bench-'));
  const path = join(dir, 'readings.csv');
  const rows: (string | number)[][] = [];
  const load = async (work: string, readings: number) => {
    const args = ['import', path, '--timezone=-08:00'];
    const { answer, row } = await measureLoad(api, { work, readings, args });
    rows.push(row);
    if ((JSON.parse(answer) as ImportReport).readings !== readings)
      throw new Error('Readings are missing');
  };
  try {
    const wide = await writeCsv(
      path,
      `time,${METRICS.join()}`,
      (time, next) => `${time},${METRICS.map(next).join()}\n`,
    );
    await load('A column a metric', wide);
    await load('The same file again', wide);
    const long = await writeCsv(path, 'time,station,metric,value', (time, next) =>
      STATIONS.flatMap((station) =>
        METRICS.map((metric) => `${time},${station},${metric},${next()}\n`),
      ).join(''),
    );
    await load('A row a reading', long);
    printLoads(rows);
  } finally {
    await rm(dir, { recursive: true });
  }
}
