import type { Row } from '../rows.js';

/** What a format knows that a plain table leaves to be found out. */
export interface Dialect {
  header?: Row;
  /** The row below the header holds units, whatever it looks like. */
  hasUnitsRow?: boolean;
  /** The zone of all its times, whatever --timezone says. */
  timezone?: string;
  /** Further marks for "no reading". */
  missingIn?(column: string): string[];
  /** Cells that a spreadsheet would run as formulas may have gained an apostrophe. */
  isGuarded?: boolean;
  /** Is given each comment, above the header or below it. */
  onComment?(text: string): void;
  unitOf?(column: string): string | undefined;
}
