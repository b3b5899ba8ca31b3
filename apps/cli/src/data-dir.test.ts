import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, it, vi } from 'vitest';
import { findServer, serverFile, tokenFile } from './data-dir.js';

const OURS = 'http://127.0.0.1:5000';
const data = mkdtempSync(join(tmpdir(), 'stillwell-test-'));
writeFileSync(serverFile(data), JSON.stringify({ url: OURS }));
writeFileSync(tokenFile(data), 'kept\n');

afterEach(() => void vi.unstubAllEnvs());
afterAll(() => rmSync(data, { recursive: true }));

it.for([
  [{}, { url: OURS, token: 'kept' }],
  [{ token: 'given' }, { url: OURS, token: 'given' }],
  [{ url: `${OURS}/` }, { url: OURS, token: 'kept' }],
  [{ url: 'http://localhost:5000' }, { url: 'http://localhost:5000', token: 'kept' }],
  [{ url: 'http://127.0.0.1:5001' }, { url: 'http://127.0.0.1:5001', token: undefined }],
  [{ url: 'http://a.invalid:5000' }, { url: 'http://a.invalid:5000', token: undefined }],
  [
    { url: 'http://a.invalid', token: 'given' },
    { url: 'http://a.invalid', token: 'given' },
  ],
  [{ data: join(data, 'absent') }, { url: 'http://127.0.0.1:4242', token: undefined }],
] as [Record<string, string>, unknown][])('given %j finds %j', ([given, found]) => {
  vi.stubEnv('STILLWELL_URL', given.url);
  vi.stubEnv('STILLWELL_TOKEN', given.token);
  vi.stubEnv('STILLWELL_DATA', given.data ?? data);
  expect(findServer()).toEqual(found);
});
