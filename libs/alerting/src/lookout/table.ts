// Many small records of numbers in one array: no object each, and saved as they lie.

/** A table is also a view of one of its rows. A row has the fields of `blank`, and then spare cells. */
export function numberTable<Field extends string>(
  blank: Record<Field, number>,
  spareCells: number,
) {
  const fields = Object.keys(blank);
  const width = fields.length + spareCells;
  const blankRow = new Float64Array(width);
  blankRow.set(Object.values(blank));
  class Table {
    static readonly width = width;
    cells = new Float64Array(0);
    /** The same memory, as four small counts to a cell. */
    counts = new Uint16Array(0);
    rows = 0;
    /** The first cell of the row in view. */
    offset = 0;

    /** The first of the row's cells that no field names. */
    get spare(): number {
      return this.offset + fields.length;
    }

    seek(row: number): this {
      this.offset = row * width;
      return this;
    }

    clear(): void {
      this.cells.set(blankRow, this.offset);
    }

    /** Returns the new row, which is then in view. */
    append(row: Float64Array = blankRow): number {
      const { cells } = this;
      if (cells.length === this.rows * width) {
        this.cells = new Float64Array(width * Math.ceil(1.25 * this.rows + 16));
        this.cells.set(cells);
        this.counts = new Uint16Array(this.cells.buffer);
      }
      this.cells.set(row, this.seek(this.rows).offset);
      return this.rows++;
    }
  }
  fields.forEach((field, i) =>
    Object.defineProperty(Table.prototype, field, {
      get(this: Table) {
        return this.cells[this.offset + i];
      },
      set(this: Table, value: number) {
        this.cells[this.offset + i] = value;
      },
    }),
  );
  return Table as { new (): Table & Record<Field, number>; width: number };
}
