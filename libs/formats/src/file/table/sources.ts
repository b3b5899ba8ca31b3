import { keyOf, quote, type Tags } from '#domain';
import type { Output } from '../output.js';
import { checkRoomForSeries } from '../refusals.js';
import { detached } from '../text.js';
import type { Timeline } from '../time/timeline.js';
import type { Times } from './times.js';

/** The rows that share their tags and, in a long table, their series name. */
export interface Source {
  name?: string;
  tags: Tags;
  timeline: Timeline;
}

/** A table's sources. They outlast a header, since a later block may continue them. */
export class Sources {
  private readonly all = new Map<string, Source>();

  get(name: string | undefined, tags: Tags, times: Times): Source {
    const key = keyOf({ metric: name ?? '', tags });
    let source = this.all.get(key);
    if (source) return source;
    checkRoomForSeries(this.all.size);
    source = {
      ...detached({ name, tags }),
      timeline: times.newTimeline(),
    };
    this.all.set(key, source);
    return source;
  }

  finish(output: Output): void {
    for (const { timeline } of this.all.values()) timeline.finish();
    this.noteLookalikes(output);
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
