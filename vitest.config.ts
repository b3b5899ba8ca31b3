import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  ssr: { resolve: { conditions: ['source'] } },
  test: {
    include: ['{apps,libs,test}/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/seed.ts'],
    // End-to-end tests mostly wait, so even two cores can run two files at once.
    maxWorkers: Math.min(Math.max(availableParallelism() - 1, 2), 6),
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
