// A sender spells a series' points alike but for their two numbers. The rest of the text is a shape.
import { type SeriesKey, bytesOf } from '#domain';
import type { Listed } from '../parsed.js';
import { type Remembered, Spellings, hashOf } from '../spellings.js';

/** Its own spelling is the text before the first number. The other two parts are kept behind that. */
export interface Shape extends Remembered<Shape>, Listed {
  middleLength: number;
  tailLength: number;
  isTimeFirst: boolean;
}

/** Where a point starts, where each of its numbers starts and ends, and where the point ends. */
export type Cuts = [number, number, number, number, number, number];

export class Shapes extends Spellings<Shape> {
  isMiddleAt({ offset, length, middleLength }: Shape, body: DataView, at: number): boolean {
    return this.isKeptAt(offset + length, middleLength, body, at);
  }

  isTailAt({ offset, length, middleLength, tailLength }: Shape, body: DataView, at: number) {
    return this.isKeptAt(offset + length + middleLength, tailLength, body, at);
  }

  /** `parse` is called only for a new shape. */
  get(
    body: Buffer,
    view: DataView,
    cuts: Cuts,
    isTimeFirst: boolean,
    parse: () => SeriesKey,
  ): Shape {
    const [start, headEnd, middle, middleEnd, tail, end] = cuts;
    const hash = hashOf(
      view,
      tail,
      end,
      hashOf(view, middle, middleEnd, hashOf(view, start, headEnd)),
    );
    for (let shape = this.withHash(hash); shape; shape = shape.sameHash) {
      if (shape.length !== headEnd - start || !this.isAt(shape, view, start)) continue;
      if (shape.middleLength !== middleEnd - middle || !this.isMiddleAt(shape, view, middle))
        continue;
      if (shape.tailLength === end - tail && this.isTailAt(shape, view, tail)) return shape;
    }
    const series = parse();
    this.grow(bytesOf(series));
    const offset = this.keep(body, start, headEnd);
    this.keep(body, middle, middleEnd);
    this.keep(body, tail, end);
    return this.remember(hash, {
      offset,
      length: headEnd - start,
      middleLength: middleEnd - middle,
      tailLength: end - tail,
      isTimeFirst,
      scope: undefined,
      next: undefined,
      sameHash: undefined,
      series,
      index: 0,
      request: 0,
    });
  }
}
