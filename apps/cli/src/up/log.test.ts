import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Log } from './log.js';

function openLog(maxBytes?: number) {
  const directory = mkdtempSync(join(tmpdir(), 'stillwell-test-'));
  const log = new Log(join(directory, 'log'), maxBytes);
  onTestFinished(() => {
    log.close();
    rmSync(directory, { recursive: true });
  });
  return { directory, log };
}

it('keeps the newest lines in two files of bounded size', () => {
  const { directory, log } = openLog(1000);
  for (let n = 0; n < 500; n++) log.from('alerts')(`{"level":30,"msg":"${n}"}`, 'stdout');

  const sizes = readdirSync(directory).map((file) => statSync(join(directory, file)).size);
  expect(sizes).toHaveLength(2);
  expect(Math.max(...sizes)).toBeLessThan(1050);
  expect(readFileSync(log.path, 'utf8')).toMatch(/"499"}\n$/);
});

it('shows each trouble once on the terminal, and nothing else', () => {
  const { log } = openLog();
  const terminal = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => terminal.mockRestore());

  const failure = '{"level":50,"msg":"Delivery failed","err":{"message":"timed out"}}';
  for (const line of ['{"level":30,"msg":"Started"}', failure, failure]) {
    log.from('alerts')(line, 'stdout');
  }
  log.from('postgres')('2027-01-04 [7] LOG:  database system is ready', 'stderr');
  log.from('map-worker')('out of memory', 'stderr');

  expect(terminal.mock.calls.map(([line]) => String(line).slice('00:00:00 '.length))).toEqual([
    'alerts: Delivery failed: timed out\n',
    'map-worker: out of memory\n',
  ]);
  expect(readFileSync(log.path, 'utf8').trim().split('\n')).toHaveLength(5);
});
