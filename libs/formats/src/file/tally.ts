const KEPT_LINES = 20;

/** Counts something that happens in a file, and keeps its first lines. */
export class Tally {
  count = 0;
  first: { line: number; cause?: string }[] = [];

  get isFull(): boolean {
    return this.first.length >= KEPT_LINES;
  }

  get lines(): number[] {
    return [...new Set(this.first.map(({ line }) => line))];
  }

  get causes(): string[] {
    return this.first.flatMap(({ cause }) => cause ?? []);
  }

  add(line: number, cause?: string): void {
    this.count++;
    if (this.isFull || (cause === undefined && this.first.at(-1)?.line === line)) return;
    this.first.push({ line, cause });
  }

  absorb(other: Tally): void {
    this.count += other.count;
    const known = new Set(this.lines);
    const further = other.first.filter(({ line, cause }) => cause || !known.has(line));
    this.first = [...this.first, ...further].sort((a, b) => a.line - b.line).slice(0, KEPT_LINES);
  }
}
