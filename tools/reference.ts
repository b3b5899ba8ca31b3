// npm run reference: writes the pages of the manual that are made from the code.
import { writeFileSync } from 'node:fs';
import { referencePages } from './reference-pages.js';

for (const [path, text] of await referencePages()) {
  writeFileSync(path, text);
  console.log(`Wrote ${path}`);
}
