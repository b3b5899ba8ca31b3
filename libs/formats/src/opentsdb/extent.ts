// Finds where a JSON point and its two numbers lie, without checking that it is valid.
const [QUOTE, COMMA, COLON, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN, CLOSE, SPACE] =
  Buffer.from('",:\\[]{} ');
const [METRIC, TAGS, TIMESTAMP, VALUE] = ['metric', 'tags', 'timestamp', 'value'].map((name) =>
  Buffer.from(`"${name}"`),
);

export interface Extent {
  end: number;
  /** Where each number would begin, inside any quotes. Both are 0 if the point has an unusual member. */
  timeAt: number;
  valueAt: number;
}

function isAt(name: Buffer, body: Buffer, at: number): boolean {
  for (let i = 0; i < name.length; i++) if (name[i] !== body[at + i]) return false;
  return true;
}

function startOfNumber(body: Buffer, at: number): number {
  while (body[at] <= SPACE) at++;
  return body[at] === QUOTE ? at + 1 : at;
}

/** The value at `start` ends before the next comma or bracket that is not its own. */
export function extentOf(body: Buffer, start: number): Extent {
  let [timeAt, valueAt, textAt, depth] = [0, 0, 0, 0];
  let isUsual = true;
  let at = start;
  for (; at < body.length; at++) {
    const byte = body[at];
    if (byte === QUOTE) {
      for (textAt = at++; at < body.length && body[at] !== QUOTE; at++)
        if (body[at] === BACKSLASH) at++;
    } else if (byte === COLON && depth === 1) {
      if (isAt(TIMESTAMP, body, textAt)) timeAt = startOfNumber(body, at + 1);
      else if (isAt(VALUE, body, textAt)) valueAt = startOfNumber(body, at + 1);
      else isUsual &&= isAt(METRIC, body, textAt) || isAt(TAGS, body, textAt);
    } else if (byte === OPEN || byte === OPEN_LIST) depth++;
    else if (byte === CLOSE || byte === CLOSE_LIST) {
      if (depth > 1) depth--;
      else {
        at += depth;
        break;
      }
    } else if (byte === COMMA && depth === 0) break;
  }
  const end = Math.min(at, body.length);
  return isUsual ? { end, timeAt, valueAt } : { end, timeAt: 0, valueAt: 0 };
}
