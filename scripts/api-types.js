// @ts-check
// Writes the types of the dashboard's client from the built server's OpenAPI document.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import toTypes, { astToString } from 'openapi-typescript';

const document = execFileSync(process.execPath, ['dist/apps/ingest-api/src/print-openapi.js'], {
  encoding: 'utf8',
  maxBuffer: Infinity,
});
const types = await toTypes(JSON.parse(document), {
  // A field with a default may be left out of a request.
  defaultNonNullable: false,
  emptyObjectsUnknown: true,
});
writeFileSync('apps/dashboard/src/api/schema.d.ts', astToString(types));
