import type { LoggerService } from '@nestjs/common';
import { type Logger as Pino, pino } from 'pino';
import { InputError, MINUTE, type ServiceName, messageOf } from '#domain';
import { isOutage } from '#storage';

/** Writes JSON lines. Never give it a URL, a header or a body: they may hold secrets. */
export class Logger {
  private readonly pino: Pino;
  private readonly lastComplaints = new Map<string, number>();

  constructor(service: ServiceName, level: string) {
    this.pino = pino({
      level,
      base: { service, pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    });
  }

  info(message: string, fields: object = {}): void {
    this.pino.info(fields, message);
  }

  warn(message: string, fields: object = {}): void {
    this.pino.warn(fields, message);
  }

  /** An outage fails the same task many times a second, so each is reported once a minute. */
  failed(task: string, error: unknown): void {
    if (Date.now() - (this.lastComplaints.get(task) ?? 0) < MINUTE) return;
    this.lastComplaints.set(task, Date.now());
    // Only the stack: a database error's other fields can hold the statement's values.
    const isBug = error instanceof Error && !(error instanceof InputError) && !isOutage(error);
    const stack = isBug ? error.stack : undefined;
    this.pino.error({ stack }, `${task} failed: ${messageOf(error)}`);
  }

  forNest(): LoggerService {
    return {
      log: (message: unknown) => this.pino.debug(String(message)),
      warn: (message: unknown) => this.warn(String(message)),
      error: (error: unknown) => this.pino.error(messageOf(error)),
    };
  }
}
