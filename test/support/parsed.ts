import type { ParsedWrite } from '#formats';

/** What a parser made, in a form that is easy to compare. */
export function rowsOf({ batch, errors }: ParsedWrite) {
  const rows = Array.from({ length: batch.length }, (_, i) => {
    const { metric, tags } = batch.series[batch.index[i]];
    return { metric, tags, t: batch.t[i], v: batch.v[i] };
  });
  return { rows, errors: errors.map(({ item, cause }) => `${item}: ${cause}`) };
}
