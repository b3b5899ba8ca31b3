export interface Finding {
  /** A problem stops Stillwell or endangers data. A warning does neither yet. */
  level: 'ok' | 'warning' | 'problem';
  text: string;
  fix?: string;
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const warning = (text: string, fix: string): Finding => ({ level: 'warning', text, fix });
export const problem = (text: string, fix: string): Finding => ({ level: 'problem', text, fix });

/** A check lists `condition && finding`. Those that hold are kept, or else `otherwise` is said. */
export function found(candidates: (Finding | false | undefined)[], otherwise: string): Finding[] {
  const findings = candidates.filter((finding): finding is Finding => Boolean(finding));
  return findings.length > 0 ? findings : [ok(otherwise)];
}
