import { setTimeout as sleep } from 'node:timers/promises';
import type { Child } from '../../apps/cli/src/up/child.js';
import { until } from '../support/api.js';

/** A process that a drill may kill, freeze or stop. One that ends by itself is started again. */
export class Member {
  /** How it has ended without being asked to. */
  readonly crashes: string[] = [];
  private child: Child | undefined;
  private isWanted = false;
  private kept: Promise<void> | undefined;

  constructor(
    readonly name: string,
    private readonly launch: () => Promise<Child>,
    private readonly hasStarted: (child: Child) => boolean = () => true,
  ) {}

  get pid(): number {
    return this.child!.pid!;
  }

  get isUp(): boolean {
    return Boolean(this.child?.running && this.hasStarted(this.child));
  }

  /** Its last lines of output. */
  get output(): string[] {
    return [...this.child!.output.stdout, ...this.child!.output.stderr];
  }

  async start(): Promise<void> {
    this.isWanted = true;
    this.kept ??= this.keep();
    await until(`${this.name} to start`, () => this.isUp);
  }

  /** Resolves once it has gone. It stays down until the next `start`. */
  kill(): Promise<void> {
    return this.end(() => process.kill(this.pid, 'SIGKILL'));
  }

  stop(): Promise<void> {
    return this.end(() => {
      this.thaw();
      return this.child!.stop();
    });
  }

  freeze(): void {
    process.kill(this.pid, 'SIGSTOP');
  }

  thaw(): void {
    process.kill(this.pid, 'SIGCONT');
  }

  private async end(how: () => unknown): Promise<void> {
    this.isWanted = false;
    if (this.child?.running) await how();
    await this.kept;
    this.kept = undefined;
  }

  private async keep(): Promise<void> {
    while (this.isWanted) {
      try {
        this.child = await this.launch();
        if (!this.isWanted) await this.child.stop();
        const started = this.child;
        const ending = await started.ended;
        if (this.isWanted) this.crashes.push(`${ending}: ${started.output.stderr.join('\n')}`);
      } catch (error) {
        this.crashes.push(String(error));
      }
      if (this.isWanted) await sleep(250);
    }
  }
}
