import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { environmentSchema } from '#platform';
import { referencePages } from '../tools/reference-pages.js';

const settings = Object.entries(environmentSchema.shape);

it('keeps the generated pages current: if not, run `npm run reference`', async () => {
  for (const [path, text] of await referencePages()) expect(readFileSync(path, 'utf8')).toBe(text);
});

it('describes every setting', () => {
  expect(settings.filter(([, schema]) => !schema.description)).toEqual([]);
});

it('passes every setting through Compose, unless the image sets it', () => {
  const { environment } = parse(readFileSync('docker-compose.yml', 'utf8'))['x-service'];
  expect(settings.map(([name]) => name).filter((name) => !(name in environment))).toEqual([
    'DATABASE_URL',
    'REDIS_URL',
    'STILLWELL_HOST',
    'STILLWELL_ALIVE_FILE',
  ]);
});
