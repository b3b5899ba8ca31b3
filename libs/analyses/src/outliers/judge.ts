// The last stage: judge each subject by its summary, score its readings, and merge.
import { NEIGHBOURS } from '#algorithms';
import { type RankRequest, type Tags, ranksSources, seeksFindings } from '#domain';
import { type Stage, type StepContext, total } from '../analysis.js';
import { type Haul, limitOf, rankResult } from '../rank/result.js';
import { SUMMARY_SERIES, cutsIn } from '../rank/spans.js';
import { TopRows } from '../rank/top-rows.js';
import { readWindows } from '../series-index.js';
import { type Fragment, Fragments, appendFragment, timesOf } from './fragments.js';
import { type Judgement, NO_SCORE, type Scorer } from './method.js';
import { methodOf } from './methods.js';
import { SCREEN_READINGS, frozenIn, jumpsIn, screenWindow } from './screen.js';
import { type Piece, type Subject, countOf, isSplit, piecesIn } from './subjects.js';
import { type JudgeInput, type Part, absorbSaved } from './survey.js';
import { type Table, readTables } from './tables.js';

/** What one shard learned of a subject. */
interface Outcome {
  number: number;
  report: object;
  scored: number;
}

interface JudgeOutput extends Haul {
  outcomes: Outcome[];
  scored: number;
  unjudged: number;
  parts?: Part[];
}

/** These give rows for their outliers alone, where the others rank every reading. */
const isTest = (request: RankRequest) => request.method !== 'knn' && !ranksSources(request);

function nameOf(request: RankRequest, { lead: { series }, members }: Subject): object {
  const readings = total(members, ({ index }) => index.count);
  if (!ranksSources(request)) return { metric: series.metric, tags: series.tags, readings };
  return { tags: JSON.parse(series.source) as Tags, series: members.length, readings };
}

/** A source's table hides how each series was read, so each is screened apart, over a like share. */
async function screenMembers(pieces: Piece[], fragments: Fragments, context: StepContext) {
  const windows = pieces.flatMap(({ subject, start, end }) =>
    subject.members.flatMap(({ number, index }) => {
      const scaled = (position: number) => Math.round((position / countOf(subject)) * index.count);
      const cuts = cutsIn({ start: scaled(start), end: scaled(end) }, SCREEN_READINGS, index.count);
      return Array.from(cuts, (own) => ({ ...screenWindow(index, own), number }));
    }),
  );
  for await (const page of readWindows(context, windows))
    for (const [window, readings] of page) fragments.add(frozenIn(window.number, window, readings));
}

/** Offers a table's rows, and returns how many have a score, and the fragments that those make. */
function pick(table: Table, scorer: Scorer, top: TopRows): [number, Fragment[]] {
  const {
    t,
    v,
    piece,
    window: { own },
  } = table;
  const { lead, members } = piece.subject;
  const scores = scorer.scores(table);
  const fragments: Fragment[] = [];
  let scored = 0;
  for (let at = 0; at < scores.length; at++) {
    const score = scores[at];
    if (score === NO_SCORE) continue;
    scored++;
    const weight = scorer.finding?.weight(score) ?? 0;
    if (weight === 0 && !top.admits(score, t[at])) continue;
    const column = scorer.blame?.(table, at) ?? 0;
    const series = members[column].number;
    top.offer(series, t[at], v[column][at], score);
    if (weight === 0) continue;
    appendFragment(fragments, {
      type: 'outlier',
      subject: lead.number,
      series,
      start: own.start + at,
      end: own.start + at + 1,
      ...timesOf(t, { start: at, end: at + 1 }),
      t: t[at],
      v: v[column][at],
      score,
      weight,
      reason: scorer.finding!.reason(score),
    });
  }
  top.tighten();
  const mayCount = ({ weight, start, end }: Fragment) =>
    weight >= 1 || start < own.start + NEIGHBOURS || end > own.end - NEIGHBOURS;
  return [scored, fragments.filter(mayCount)];
}

export const judgeStage: Stage<RankRequest, JudgeInput, JudgeOutput> = {
  async map(request, { spans, subjects, savedIn, parts }, context) {
    const method = methodOf(request);
    const top = new TopRows(limitOf(request));
    const fragments = new Fragments();
    const outcomes: Outcome[] = [];
    let judgement: Judgement = { report: {} };
    let unjudged = 0;

    for (const span of spans) {
      const pieces = piecesIn(span, await context.detail<Subject[]>(0, span.part));
      const held: Table[] = [];
      for await (const next of readTables(request, context, pieces)) {
        const { subject, start, end } = next.piece;
        const { number } = subject.lead;
        held.push(next);
        if (!isSplit(subject) && next.window.own.end < end) continue;

        if (outcomes.at(-1)?.number !== number) {
          const tally = method(subject);
          if (isSplit(subject)) await absorbSaved(tally, subject, 'merge', savedIn, context);
          else for (const table of held) tally.add(table);
          judgement = await tally.judge(subjects > 1);
          if (start === 0 && !judgement.scorer && judgement.report.note) unjudged++;
          outcomes.push({
            number,
            report: { ...nameOf(request, subject), ...judgement.report },
            scored: 0,
          });
        }
        for (const table of held.splice(0)) {
          const [scored, flagged] = judgement.scorer ? pick(table, judgement.scorer, top) : [0, []];
          outcomes.at(-1)!.scored += scored;
          if (!seeksFindings(request)) continue;
          fragments.add(
            request.method === 'knn' ? jumpsIn(number, table.window, table.around) : flagged,
          );
          if (!ranksSources(request)) fragments.add(frozenIn(number, table.window, table.around));
        }
      }
      if (ranksSources(request) && seeksFindings(request))
        await screenMembers(pieces, fragments, context);
    }
    const output = {
      rows: top.sorted(),
      fragments: fragments.best(),
      outcomes: subjects <= SUMMARY_SERIES ? outcomes : [],
      scored: total(outcomes, ({ scored }) => scored),
      unjudged,
      parts,
    };
    return { output };
  },

  reduce(request, outputs, context) {
    const parts = outputs[0].parts!;
    const ids: number[] = [];
    for (const [number, id] of parts.flatMap((part) => part.ids)) ids[number] = id;

    const joined = new Map<number, Outcome>();
    for (const outcome of outputs.flatMap(({ outcomes }) => outcomes)) {
      const scored = outcome.scored + (joined.get(outcome.number)?.scored ?? 0);
      joined.set(outcome.number, { ...outcome, scored });
    }
    const counted = (outliers: number) => isTest(request) && { outliers };
    const isListed = total(parts, (part) => part.subjects) <= SUMMARY_SERIES;
    return rankResult(request, outputs, ids, context, {
      series: total(parts, (part) => part.series),
      readings: total(parts, (part) => part.readings),
      ...counted(total(outputs, ({ scored }) => scored)),
      unjudged: total(outputs, ({ unjudged }) => unjudged),
      results: isListed
        ? Array.from(joined.values(), ({ report, scored }) => ({ ...report, ...counted(scored) }))
        : undefined,
    });
  },
};
