import type { Attribute, DataTable, Datum } from './table.js';
import { toToken } from './tokens.js';

function typeOf(attribute: Attribute): string {
  if (attribute.type === 'nominal') return `{${attribute.values.map(toToken).join(',')}}`;
  // No pattern holds a double quote, and its single ones are easier to read unescaped.
  if (attribute.type === 'date' && attribute.pattern) return `date "${attribute.pattern}"`;
  return attribute.type;
}

/** Up to and including the `@data` line. */
export function arffHeader(relation: string, attributes: Attribute[]): string {
  const lines = attributes.map((one) => `@attribute ${toToken(one.name)} ${typeOf(one)}\n`);
  return `@relation ${toToken(relation)}\n\n${lines.join('')}\n@data\n`;
}

export function arffValue(datum: Datum): string {
  if (datum === null) return '?';
  return typeof datum === 'number' ? String(datum) : toToken(datum);
}

export function formatArff({ relation, attributes, rows }: DataTable): string {
  const lines = rows.map((row) => `${row.map(arffValue).join(',')}\n`);
  return arffHeader(relation, attributes) + lines.join('');
}
