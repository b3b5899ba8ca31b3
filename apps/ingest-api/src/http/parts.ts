import type { ModuleMetadata } from '@nestjs/common';

/** What one area adds to the server. */
export type Parts = Required<Pick<ModuleMetadata, 'controllers' | 'providers'>>;
