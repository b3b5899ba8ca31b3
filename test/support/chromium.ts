import { execFileSync } from 'node:child_process';
import { type Browser, chromium } from 'playwright-core';

export function launchChromium(): Promise<Browser> {
  const found = execFileSync('sh', ['-c', 'command -v "${CHROMIUM:-chromium}"'], {
    encoding: 'utf8',
  });
  return chromium.launch({
    executablePath: found.trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
}
