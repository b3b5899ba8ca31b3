import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import type { z } from 'zod';
import { InputError } from '#domain';

const SHOWN_ISSUES = 10;

/** Plainer words for zod's commonest messages. A schema's own message comes first. */
const reword: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_value') return `must be ${issue.values.join(' or ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is missing';
  return issue.expected === 'number' ? 'must be a number' : undefined;
};

/** Parses each argument that has a schema, and names the place of whatever is wrong. */
export class Validation implements PipeTransform {
  transform(value: unknown, { schema, type, data }: ArgumentMetadata): unknown {
    if (!schema) return value;
    const parsed = (schema as z.ZodType).safeParse(value, { error: reword });
    if (parsed.success) return parsed.data;
    const lines = parsed.error.issues
      .slice(0, SHOWN_ISSUES)
      .map(({ path, message }) => `${path.join('.') || (data ?? type)}: ${message}`);
    throw new InputError(lines.join('; '));
  }
}
