// The YAML file that says how an old database's tables become series.
import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import { dateOrderSchema, messageOf, textSchema, timeUnitSchema } from '#domain';

/** YAML reads `floor: 2` as a number. */
const scalar = z
  .union([z.string(), z.number(), z.boolean()], 'must be given, as text')
  .transform(String)
  .pipe(textSchema);
const tags = z.record(textSchema, scalar);

const lookupSchema = z.union(
  [
    z.strictObject({
      table: textSchema,
      key: textSchema,
      tags: z.union([
        z
          .array(textSchema)
          .transform((names) => Object.fromEntries(names.map((name) => [name, name]))),
        z.record(textSchema, textSchema),
      ]),
    }),
    z.strictObject({ query: z.string() }),
    z.strictObject({ values: z.record(z.string(), tags) }),
  ],
  'must have table, key and tags; or query; or values',
);
export type Lookup = z.output<typeof lookupSchema>;

/** Given for all tables, or for one. */
const shared = {
  timezone: textSchema.optional(),
  timeUnit: timeUnitSchema.optional(),
  dateOrder: dateOrderSchema.optional(),
  missing: z.array(z.number()).optional(),
  tags: tags.optional(),
  lookup: lookupSchema.optional(),
  columns: z
    .strictObject({
      id: textSchema,
      time: textSchema,
      value: textSchema,
      identity: textSchema.nullable(),
    })
    .partial()
    .optional(),
};

const mappingSchema = z.strictObject({
  source: z
    .string()
    .regex(/^(mysql|mariadb|postgres(ql)?):\/\/|^\$\{/, 'must be a mysql:// or postgres:// URL'),
  name: textSchema.optional(),
  ...shared,
  tables: z
    .array(
      z.strictObject({ table: textSchema, metric: scalar, unit: scalar.optional(), ...shared }),
    )
    .min(1),
});

/** Secrets stay out of the file, as `${NAME}`. One inside a URL is escaped for it. */
function withEnvironment(source: string): string {
  return source.replace(/\$\{(\w+)\}/g, (whole, name: string) => {
    const value = process.env[name];
    if (value === undefined) throw new Error(`source: the environment variable ${name} is not set`);
    return whole === source ? value : encodeURIComponent(value);
  });
}

function parseYaml(text: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    // The first line has the place. The rest is an excerpt, which could show a password.
    throw new Error(messageOf(error).split(':\n')[0]);
  }
}

export async function readMapping(path: string) {
  const parsed = mappingSchema.safeParse(parseYaml(await readFile(path, 'utf8')));
  if (!parsed.success) {
    throw new Error(
      parsed.error.issues
        .map(({ path, message }) => `${path.join('.') || 'the mapping'}: ${message}`)
        .join('\n'),
    );
  }
  const { source, name, tables, ...common } = parsed.data;
  const text = withEnvironment(source);
  if (!URL.canParse(text))
    throw new Error(
      'source: this is not a URL; write a password with special characters as ${NAME}',
    );
  const url = new URL(text);
  return {
    url,
    name: name ?? url.host + url.pathname,
    tables: tables.map((table) => ({
      ...common,
      ...table,
      tags: { ...common.tags, ...table.tags },
      columns: {
        id: 'id',
        time: 'time',
        value: 'value',
        identity: 'identity',
        ...common.columns,
        ...table.columns,
      },
    })),
  };
}

export type TableMapping = Awaited<ReturnType<typeof readMapping>>['tables'][number];
