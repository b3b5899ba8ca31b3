import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

export type OnLine = (line: string, stream: 'stdout' | 'stderr') => void;

export interface ChildSpec {
  name: string;
  command: string;
  args: string[];
  options: SpawnOptions;
  onLine: OnLine;
  /** Written to standard input, where no other user can read it. */
  input?: string;
  /** What the child gets as descriptor 3. */
  channel?: 'ipc' | number;
  /** Asks it to finish; SIGTERM by default. */
  stopSignal?: NodeJS.Signals;
  /** Ends it once the grace period is over; SIGKILL by default. */
  killSignal?: NodeJS.Signals;
}

const GRACE_SECONDS = 20;
const LINES_KEPT = 30;

// Its input ends without a line only when the supervisor has died, even by kill -9.
const WATCHDOG = `
read -r _ && exit
kill -s "$2" "$1"
left=${GRACE_SECONDS}
while kill -0 "$1"; do
  [ $((left -= 1)) -lt 0 ] && kill -s "$3" "$1" && exit
  sleep 1
done`;

/** A process that never outlives this one. */
export class Child {
  /** Resolves, with how it ended, once all its output has been read. */
  readonly ended: Promise<string>;
  /** The last lines it wrote, oldest first. */
  readonly output = { stdout: [] as string[], stderr: [] as string[] };
  private readonly process: ChildProcess;
  private readonly signals: [stop: NodeJS.Signals, kill: NodeJS.Signals];
  private hasEnded = false;

  constructor(spec: ChildSpec) {
    this.signals = [spec.stopSignal ?? 'SIGTERM', spec.killSignal ?? 'SIGKILL'];
    this.process = spawn(spec.command, spec.args, {
      ...spec.options,
      // Ctrl-C must reach only the supervisor, which stops the services before their servers.
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', spec.channel ?? 'ignore'],
    });
    this.process.stdin?.on('error', () => {}).end(spec.input);
    this.readLines('stdout', spec.onLine);
    this.readLines('stderr', spec.onLine);
    this.startWatchdog();
    this.ended = this.waitForEnd(spec.name);
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  get running(): boolean {
    return !this.hasEnded;
  }

  get succeeded(): boolean {
    return this.process.exitCode === 0;
  }

  async stop(): Promise<void> {
    const [stop, kill] = this.signals;
    this.process.kill(stop);
    const timer = setTimeout(() => this.process.kill(kill), GRACE_SECONDS * 1000);
    await this.ended;
    clearTimeout(timer);
  }

  private readLines(stream: 'stdout' | 'stderr', onLine: OnLine): void {
    const input = this.process[stream];
    if (!input) return;
    createInterface({ input }).on('line', (line) => {
      if (!line.trim()) return;
      if (this.output[stream].push(line) > LINES_KEPT) this.output[stream].shift();
      onLine(line, stream);
    });
  }

  private startWatchdog(): void {
    if (this.pid === undefined) return;
    const signals = this.signals.map((signal) => signal.replace('SIG', ''));
    const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'watchdog', String(this.pid), ...signals], {
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    watchdog.on('error', () => {});
    watchdog.stdin.on('error', () => {});
    this.process.once('exit', () => watchdog.stdin.end('\n'));
  }

  private async waitForEnd(name: string): Promise<string> {
    const closed = new Promise((resolve) => this.process.once('close', resolve));
    const how = await new Promise<string>((resolve) => {
      this.process.on('error', (error) => resolve(`could not be run (${error.message})`));
      this.process.once('exit', (code, signal) =>
        resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`),
      );
    });
    // The children of a killed process can hold its pipes open.
    await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
    this.hasEnded = true;
    return `${name} ${how}`;
  }
}
