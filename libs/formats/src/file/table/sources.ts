import { InputError, LIMITS, keyOf, quote, type Tags } from '#domain';
import type { Output } from '../output.js';
import type { Timeline } from '../time/timeline.js';
import { RepeatTally, Repeats } from './repeats.js';
import type { Times } from './times.js';

/** The rows that share their tags and, in a long table, their series name. */
export interface Source {
  name?: string;
  tags: Tags;
  timeline: Timeline;
  repeats: Repeats;
}

/** A table's sources. They outlast a header, since a later block may continue them. */
export class Sources {
  private readonly all = new Map<string, Source>();
  private readonly tally = new RepeatTally();

  constructor(private readonly times: Times) {}

  get(name: string | undefined, tags: Tags): Source {
    const key = keyOf({ metric: name ?? '', tags });
    let source = this.all.get(key);
    if (source) return source;
    if (this.all.size === LIMITS.seriesPerWrite) {
      throw new InputError(`the file has more than ${LIMITS.seriesPerWrite} series`, 'too-large');
    }
    source = {
      // A copy, because a slice of text keeps the whole piece that it was cut from in memory.
      ...structuredClone({ name, tags }),
      timeline: this.times.newTimeline(),
      repeats: new Repeats(this.tally),
    };
    this.all.set(key, source);
    return source;
  }

  finish(output: Output): void {
    for (const { timeline } of this.all.values()) timeline.finish();
    this.noteLookalikes(output);
    const { rows, firstLine } = this.tally;
    if (rows === 0) return;
    output.note(
      `Rows that repeat an earlier row's time: ${rows}, first on line ${firstLine}. The last ` +
        'reading for a time is kept; if a column tells such rows apart, give it as --tag-columns.',
    );
  }

  /** `Mill` and `mill.` are two stations to Stillwell, but more often a slip of the hand. */
  private noteLookalikes(output: Output): void {
    const spellings = new Map<string, string>();
    for (const { name = '', tags } of this.all.values()) {
      const text = [name, ...Object.values(tags)].join(' ').trim();
      const plain = text.normalize('NFKC').toLowerCase().replace(/\.$/, '');
      const other = spellings.get(plain) ?? text;
      spellings.set(plain, other);
      if (other !== text) output.note(`${quote(other)} and ${quote(text)} were kept apart.`);
    }
  }
}
