// Sends every route requests of the right shape with odd values in them. None may be our failure.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { seededRandom } from '#algorithms';
import { Api } from './support/api.js';
import { startStillwell } from './support/stillwell.js';

const ROUNDS = Number(process.env.FUZZ_RUNS ?? 8);
const TEXTS = [
  '',
  '\0',
  '\ud800',
  "'; --",
  '%',
  '\\',
  '__proto__',
  'constructor',
  'é'.repeat(1024),
  '0s',
  '366d',
  '99999999999y',
  '9999-12-31',
  '-1',
  'a=\0',
  '=',
  '*',
];
const USUAL_TEXTS = ['level', 'level', '1h', '1', '2024-01-01', 'station=mill'];
const NUMBERS = [0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, -(2 ** 53) + 1, 1e308, 5e-324];
/** These would reach outside the server, never end, or sign the test out. */
const SKIPPED = /connectors|residents|stream|tokens\/|sessions\/current|\/subscribe/;

const random = seededRandom(process.env.SEED ?? '');
const pick = (items) => items[Math.floor(random() * items.length)];

function valueFor(schema, oddness: number, schemas, depth = 0) {
  const inner = (one) => valueFor(one, oddness, schemas, depth + 1);
  if (schema.$ref) return inner(schemas[schema.$ref.split('/').at(-1)]);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return inner(pick(choices));
  if (schema.enum) return pick(schema.enum);
  if ('const' in schema) return schema.const;
  const isOdd = random() < oddness;
  if (schema.type === 'boolean') return random() < 0.5;
  if (schema.type === 'number' || schema.type === 'integer')
    return isOdd ? pick([...NUMBERS, schema.maximum ?? 1]) : Math.max(schema.minimum ?? 1, 1);
  if (schema.type === 'array') return depth > 6 ? [] : [inner(schema.items ?? {})];
  if (schema.type !== 'object') {
    const fits = USUAL_TEXTS.filter((text) => new RegExp(schema.pattern ?? '').test(text));
    return pick(isOdd || fits.length === 0 ? TEXTS : fits);
  }
  const { properties, required = [], additionalProperties: rest } = schema;
  if (!properties) return { [isOdd ? pick(TEXTS) : 'station']: inner(rest || {}) };
  const names = Object.keys(properties).filter(
    (name) => required.includes(name) || random() < 1.5 / Object.keys(properties).length,
  );
  return Object.fromEntries(names.map((name) => [name, inner(properties[name])]));
}

let api: Api;
beforeAll(async () => {
  api = new Api(await startStillwell());
  await api.post('rules', { name: 'high', select: {}, when: { above: 1 }, for: '0s' });
  await api.post('/write', 'level,station=mill value=2');
  await api.settle();
});
afterAll(() => api?.server.stop());

it('answers each without a server error', { timeout: 20_000 * ROUNDS }, async () => {
  const { paths, components } = await api.get('/api/openapi.json');
  const failures = new Map<string, string>();
  let accepted = 0;
  for (let round = 0; round < ROUNDS; round++) {
    for (const [template, methods] of Object.entries<object>(paths)) {
      if (SKIPPED.test(template)) continue;
      for (const [method, { parameters = [], requestBody }] of Object.entries(methods)) {
        const make = (schema) => valueFor(schema, 0.3, components.schemas);
        const encode = (value) => encodeURIComponent(String(value).toWellFormed());
        let path = `${template}?`;
        for (const { name, in: where, required, schema = {} } of parameters) {
          if (where === 'path') path = path.replace(`{${name}}`, encode(make(schema)));
          else if (name !== 'wait' && (required || random() < 1.5 / parameters.length))
            path += `${name}=${encode(make(schema))}&`;
        }
        const content = requestBody?.content['application/json'];
        const body = content && make(content.schema);
        if (body?.channel) body.channel = { type: 'stream' };
        const { status } = await api.send(method.toUpperCase(), path, { body });
        if (status < 300) accepted++;
        if (status >= 500)
          failures.set(`${method} ${template}`, `${path} ${JSON.stringify(body)}`.slice(0, 400));
      }
    }
  }
  expect(Object.fromEntries(failures)).toEqual({});
  expect(accepted).toBeGreaterThan(20 * ROUNDS);
});
