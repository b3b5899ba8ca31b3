import { closeSync, fstatSync, openSync, renameSync, writeSync } from 'node:fs';
import type { ProcessName } from '../data-dir.js';
import type { OnLine } from './child.js';

const MAX_FILE_BYTES = 10 * 1024 * 1024;
const MAX_TERMINAL_CHARACTERS = 300;
const QUIET_MS = 60_000;
const PINO_WARN = 40;

/** Everything goes to a file of bounded size, and only trouble to the terminal. */
export class Log {
  private descriptor: number;
  private bytes: number;
  private isMuted = false;
  private readonly shown = new Set<string>();
  private shownSinceMs = 0;

  constructor(
    readonly path: string,
    private readonly maxBytes = MAX_FILE_BYTES,
  ) {
    this.descriptor = openSync(path, 'a', 0o600);
    this.bytes = fstatSync(this.descriptor).size;
  }

  /** The supervisor's own news, which is always shown. */
  notify(message: string): void {
    this.write(asJson('supervisor', message));
    show(message);
  }

  /** Takes the output of a process. The file gets one JSON object a line. */
  from(name: ProcessName): OnLine {
    return (line, stream) => {
      const entry = parseEntry(line);
      this.write(entry ? line : asJson(name, line));
      const trouble = entry ? troubleIn(entry) : isTrouble(name, line, stream) && line;
      if (trouble) this.showOnce(name, withoutName(name, trouble));
    };
  }

  /** Keeps the complaints of processes that are being stopped off the terminal. */
  mute(): void {
    this.isMuted = true;
  }

  close(): void {
    closeSync(this.descriptor);
    this.descriptor = -1;
  }

  /** An outage makes every service repeat the same few messages. */
  private showOnce(name: ProcessName, message: string): void {
    if (Date.now() - this.shownSinceMs > QUIET_MS) {
      this.shown.clear();
      this.shownSinceMs = Date.now();
    }
    if (this.isMuted || this.shown.has(message)) return;
    this.shown.add(message);
    show(`${name}: ${message.slice(0, MAX_TERMINAL_CHARACTERS)}`);
  }

  private write(line: string): void {
    if (this.descriptor < 0) return;
    try {
      if (this.bytes >= this.maxBytes) this.rotate();
      this.bytes += writeSync(this.descriptor, `${line}\n`);
    } catch (error) {
      // A full disk must not take the supervisor down with it.
      this.showOnce('supervisor', `Cannot write ${this.path}: ${(error as Error).message}`);
    }
  }

  private rotate(): void {
    if (fstatSync(this.descriptor).nlink > 0) renameSync(this.path, `${this.path}.1`);
    const next = openSync(this.path, 'a', 0o600);
    closeSync(this.descriptor);
    this.descriptor = next;
    this.bytes = 0;
  }
}

interface Entry {
  level?: number | string;
  msg?: string;
  err?: { message?: string };
}

export function parseEntry(line: string): Entry | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Entry) : undefined;
  } catch {
    return undefined;
  }
}

/** The text of a warning or an error. */
export function troubleIn({ level = '', msg, err }: Entry): string | undefined {
  const isSerious = typeof level === 'number' ? level >= PINO_WARN : /warn|error|fatal/.test(level);
  return isSerious ? [...new Set([msg, err?.message])].filter(Boolean).join(': ') : undefined;
}

/** A service signs its last words itself. */
export function withoutName(name: ProcessName, line: string): string {
  return line.startsWith(`${name}: `) ? line.slice(name.length + 2) : line;
}

function isTrouble(name: ProcessName, line: string, stream: 'stdout' | 'stderr'): boolean {
  // Postgres's ERROR and FATAL lines also reach the client, which knows whether they matter.
  if (name === 'postgres') return / (WARNING|PANIC): /.test(line);
  // Redis marks even its greeting as a warning, and advises on the kernel at every start.
  if (name === 'redis') return / # .*(error|failed|can't)/i.test(line) && !/WARNING/.test(line);
  return stream === 'stderr';
}

function asJson(service: ProcessName, msg: string): string {
  return JSON.stringify({ time: new Date().toISOString(), service, msg });
}

function show(message: string): void {
  process.stderr.write(`${new Date().toTimeString().slice(0, 8)} ${message}\n`);
}
