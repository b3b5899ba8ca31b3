import type { Parts } from '../http/parts.js';
import { CopiesController } from './copies.controller.js';
import { Importer } from './importer.js';
import { ImportsController } from './imports.controller.js';
import { MappingsController } from './mappings.controller.js';

export const IMPORTS: Parts = {
  controllers: [ImportsController, MappingsController, CopiesController],
  providers: [Importer],
};
