export type Attribute =
  | { name: string; type: 'numeric' | 'string' }
  | { name: string; type: 'nominal'; values: string[] }
  /** `pattern` is in the letters of Java's SimpleDateFormat. */
  | { name: string; type: 'date'; pattern?: string };

/** A number for a numeric attribute, text for any other, and null where the value is missing. */
export type Datum = number | string | null;

/** A whole table in memory, which need not have a time. */
export interface DataTable {
  relation: string;
  attributes: Attribute[];
  rows: Datum[][];
}
