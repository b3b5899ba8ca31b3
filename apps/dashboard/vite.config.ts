import { gzipSync } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { type Plugin, defaultClientConditions, defineConfig } from 'vite';

/** The server sends `x.js.gz` for `x.js`, and so never compresses anything itself. */
const gzipAssets: Plugin = {
  name: 'gzip-assets',
  async writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((one) => /\.(js|css)$/.test(one))) {
      const path = `${dir}/${name}`;
      await this.fs.writeFile(`${path}.gz`, gzipSync(await this.fs.readFile(path)));
    }
  },
};

const server = process.env.STILLWELL_URL ?? 'http://127.0.0.1:4242';

export default defineConfig({
  plugins: [react(), gzipAssets],
  resolve: { conditions: ['source', ...defaultClientConditions] },
  build: {
    outDir: '../../dist/apps/dashboard',
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    license: { fileName: 'LICENSES.md' },
  },
  server: { proxy: { '^/(api|admin|write|collect)\\b': server } },
});
