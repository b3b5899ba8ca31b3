import type { ImportOptions } from '#domain';
import type { Output } from '../output.js';
import type { FileText } from '../text.js';

/** A format of text file. */
export interface Kind {
  name: string;
  recognises(head: string): boolean;
  read(text: FileText, options: ImportOptions, output: Output): Promise<void>;
}
