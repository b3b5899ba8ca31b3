// Which sources a `classify` run labels, and from which series.
import { type TrainedModel, takesColumns } from '#algorithms';
import {
  type ClassifyRequest,
  InputError,
  type Selection,
  type Series,
  type SeriesRange,
  type Tags,
  formatSeries,
  inputsOf,
  quote,
  selects,
  seriesFor,
  sortedTags,
} from '#domain';
import type { Catalog } from '../analysis.js';
import { type SourceRange, bySource } from './pieces.js';
import { checkInputs } from './tables.js';

const MOST_NOTES = 10;

export interface Subject extends SourceRange {
  tags: Tags;
  inputs: string[];
}

export interface Subjects {
  method: string;
  version?: number;
  takesColumns?: boolean;
  subjects: Subject[];
  notes: string[];
}

function subjectOf(ranges: SeriesRange[], inputs: string[], series: Subject['series']): Subject {
  const [first, ...others] = series.filter((one) => one !== undefined);
  const isCommon = ([name, value]: string[]) => others.every(({ tags }) => tags[name] === value);
  return {
    source: first.source,
    tags: Object.fromEntries(sortedTags(first.tags).filter(isCommon)),
    from: ranges.reduce((least, { from }) => Math.min(least, from), Infinity),
    to: ranges.reduce((most, { to }) => Math.max(most, to), -Infinity),
    inputs,
    series,
  };
}

/** Each source's selected series. An automatic run's ranges cover only those with new readings. */
async function selectSources(selection: Selection, request: ClassifyRequest, catalog: Catalog) {
  const ranges = await catalog.select(selection, request);
  const sources = bySource(ranges.filter(({ series }) => selects(selection, series)));
  const siblings = await catalog.sourcesOf(sources.map(([{ series }]) => series));
  return sources.map((some, i) => ({
    ranges: some,
    siblings: siblings[i].filter((series) => selects(selection, series)),
  }));
}

type Selected = Awaited<ReturnType<typeof selectSources>>;

/** The source of the host that a virtual machine runs on. */
function hostOf({ source }: Series): string | undefined {
  const { instance, ...around } = JSON.parse(source) as Partial<Tags>;
  return instance && around.host ? JSON.stringify(around) : undefined;
}

/** A host also takes its machines' series as inputs, and so the worst of their states. */
function untrainedSubjects(sources: Selected): Subject[] {
  const families = new Map<string, Selected>();
  for (const member of sources) {
    const [series] = member.siblings;
    for (const source of [series.source, hostOf(series)])
      if (source && !families.get(source)?.push(member)) families.set(source, [member]);
  }
  return [...families.keys()].sort().map((source) => {
    const members = families.get(source)!;
    const feeds = members.flatMap(({ siblings }) => {
      const [{ source: own, tags }, names] = [siblings[0], inputsOf([siblings])];
      const prefix = own === source ? '' : `${tags.instance}/`;
      return seriesFor(names, siblings).map((series, i) => ({ name: prefix + names[i], series }));
    });
    const subject = subjectOf(
      members.flatMap(({ ranges }) => ranges),
      checkInputs(feeds.map(({ name }) => name)),
      feeds.map(({ series }) => series),
    );
    const isHost = members.some(({ siblings }) => siblings[0].source !== source);
    return isHost ? { ...subject, source, tags: JSON.parse(source) as Tags } : subject;
  });
}

export async function planSubjects(request: ClassifyRequest, catalog: Catalog): Promise<Subjects> {
  if (request.method) {
    const sources = await selectSources(request.select ?? {}, request, catalog);
    return { method: request.method, subjects: untrainedSubjects(sources), notes: [] };
  }
  const { info, body } = await catalog.model(request.model!, request.version);
  const { name, method, version, metrics } = info;
  const sources = await selectSources(request.select ?? info.select ?? {}, request, catalog);
  const notes: string[] = [];
  const subjects = sources.flatMap(({ ranges, siblings }) => {
    const series = seriesFor(metrics, siblings);
    if (series.every((one) => !one)) return [];
    const subject = subjectOf(ranges, metrics, series);
    const missing = metrics.filter((_, i) => !series[i]);
    // Unasked, a model must not judge a different kind of source that shares a metric's name.
    if (!request.select && missing.length > metrics.length / 2) {
      notes.push(`${subject.source} is left out, as it lacks most of the model's metrics.`);
      return [];
    }
    const spare = siblings.find((one) => metrics.includes(one.metric) && !series.includes(one));
    if (missing.length > 0)
      notes.push(`${subject.source} is judged without ${missing.join(', ')}.`);
    if (spare) notes.push(`${formatSeries(spare)} is left out: a sibling has the same metric.`);
    return [subject];
  });
  if (subjects.length > 0 || !request.select)
    return {
      method,
      version,
      takesColumns: takesColumns(body as TrainedModel),
      subjects,
      notes: notes.slice(0, MOST_NOTES),
    };
  throw new InputError(
    `None of the selected series has a metric of model ${quote(name)}: ${metrics.slice(0, 10).join(', ')}`,
  );
}
