function refuseProto(name: string, value: unknown): unknown {
  if (name === '__proto__') throw new SyntaxError('it cannot name __proto__');
  return value;
}

/** A schema would drop the key `__proto__` unseen, and a selection would then choose more series. */
export function parseJson(text: string): unknown {
  // A reviver is slow, so only text that could spell the key gets one.
  return JSON.parse(text, /__proto__|\\u00/.test(text) ? refuseProto : undefined);
}
