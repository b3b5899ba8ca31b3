// A view's state lives in the URL. Anything there that does not fit is dropped, not refused.
import { notFound } from '@tanstack/react-router';
import { z } from 'zod';
import type { Selection } from '#domain';

// Zod would otherwise try `new Function`, which the content security policy reports.
z.config({ jitless: true });

export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.optional().catch(undefined).optional();

const matcher = z.union([z.string(), z.array(z.string()), z.object({ glob: z.string() })]);

export const param = {
  // The router reads a typed `?q=12` as a number.
  text: optional(z.union([z.string(), z.number().transform(String)])),
  whole: optional(z.int()),
  flag: optional(z.boolean()),
  selection: optional(
    z.object({
      metric: matcher.optional(),
      tags: z.record(z.string(), matcher).optional(),
      exact: z.boolean().optional(),
    }) satisfies z.ZodType<Selection>,
  ),
  oneOf: <const Value extends string>(...values: Value[]) => optional(z.enum(values)),
};

/** For a route that ends in `$id`. */
export const idParams = {
  parse({ id }: { id: string }) {
    if (!/^\d+$/.test(id)) notFound({ throw: true });
    return { id: Number(id) };
  },
};

export { z };
