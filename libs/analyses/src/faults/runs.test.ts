import { beforeAll, describe, expect, it } from 'vitest';
import { seededRandom } from '#algorithms';
import { runInMemory } from '../../../../test/support/memory-runs.js';
import { validationOf } from './measures.js';

const SHIFTS = { busy: { cpu: 40 }, leak: { memory: 30 }, flood: { network: 60 } };
type Faults = [from: number, to: number, label: keyof typeof SHIFTS][];

function host(name: string, rows: number, faults: Faults, offsets = [0, 0, 0]) {
  const random = seededRandom(name);
  return ['cpu', 'memory', 'network'].map((metric, m) => ({
    metric,
    tags: { host: name },
    t: Array.from({ length: rows }, (_, i) => i * 1000 + offsets[m]),
    v: Array.from({ length: rows }, (_, i) => {
      const fault = faults.find(([from, to]) => i >= from && i < to);
      return 30 + 3 * (random() + random() + random()) + ((fault && SHIFTS[fault[2]][metric]) ?? 0);
    }),
  }));
}

const labelsOf = (rows: number, faults: Faults) =>
  [[0, rows, 'normal'], ...faults].map(([from, to, label]) => ({
    tags: { host: 'a' },
    from: from * 1000,
    to: to * 1000,
    label,
  }));

const TAUGHT: Faults = [
  [200, 260, 'busy'],
  [400, 460, 'leak'],
  [600, 660, 'busy'],
  [800, 860, 'leak'],
];
const LATER: Faults = [
  [1200, 1260, 'leak'],
  [1400, 1460, 'flood'],
  [1600, 1660, 'busy'],
];
const STORED = host('a', 2000, [...TAUGHT, ...LATER]);

async function train(fields = {}, stored = STORED, labels = labelsOf(1000, TAUGHT), block = 8192) {
  const models = [];
  const { summary } = await runInMemory({ kind: 'train', model: 'm', ...fields }, stored, block, {
    labels,
    models,
  });
  return { summary, models };
}
const classify = (models, fields = {}, stored = STORED, block = 8192) =>
  runInMemory({ kind: 'classify', model: 'm', ...fields }, stored, block, { models });

const shareOf = (rows, [from, to, label]) => {
  const inside = rows.filter(({ t }) => t >= from * 1000 && t < to * 1000);
  return inside.filter((row) => row.label === label).length / inside.length;
};

describe('the default model', () => {
  let models, summary, rows;
  beforeAll(async () => {
    ({ models, summary } = await train());
    ({ rows } = await classify(models, { from: 1_000_000 }));
  });

  it('is validated on every labelled row', () => {
    expect(summary).toMatchObject({ version: 1, rows: 1000, classes: ['normal', 'busy', 'leak'] });
    expect(summary.validation.classes.map((one) => one.rows)).toEqual([760, 120, 120]);
    expect(summary.validation.f1).toBeGreaterThan(0.95);
  });

  it('names known faults, calls a new one unknown, and says which metric is behind each', () => {
    expect(rows).toHaveLength(1000);
    for (const span of [
      [1200, 1260, 'leak'],
      [1400, 1460, 'unknown'],
      [1600, 1660, 'busy'],
    ])
      expect(shareOf(rows, span)).toBeGreaterThan(0.9);
    expect([230, 430, 630].map((row) => rows[row].metrics[0])).toEqual([
      'memory',
      'network',
      'cpu',
    ]);
    expect(rows.filter(({ label }) => label !== 'normal').length).toBeLessThan(190);
  });

  it('gives one finding a fault', async () => {
    const { findings } = (await classify(models, { from: 1_000_000 })).summary;
    expect(findings.map(({ type, metric }) => `${type} ${metric}`).sort()).toEqual([
      'fault:busy cpu',
      'fault:leak memory',
      'fault:unknown network',
    ]);
  });

  it('sees no later readings, and is warmed by earlier ones', async () => {
    const part = await classify(models, { from: 1_590_000, to: 1_620_000 });
    expect(part.rows).toEqual(rows.slice(590, 620));
  });

  it('judges another host, whose timestamps do not line up', async () => {
    const other = await classify(
      models,
      {},
      host(
        'b',
        400,
        [
          [200, 260, 'busy'],
          [300, 340, 'flood'],
        ],
        [0, 300, 700],
      ),
    );
    expect(other.rows).toHaveLength(1200);
    for (const span of [
      [0, 200, 'normal'],
      [200, 260, 'busy'],
      [300, 340, 'unknown'],
    ])
      expect(shareOf(other.rows, span)).toBeGreaterThan(0.9);
  });

  it('does without a missing metric, and says so', async () => {
    const lone = host('b', 300, [[200, 260, 'busy']]).slice(0, 1);
    expect((await classify(models, {}, lone)).summary.notes[0]).toContain('is left out');
    const partial = await classify(models, { select: {} }, lone);
    expect(partial.summary.notes).toEqual(['{"host":"b"} is judged without memory, network.']);
    expect(shareOf(partial.rows, [0, 200, 'normal'])).toBeGreaterThan(0.95);
    expect(shareOf(partial.rows, [200, 260, 'busy'])).toBeGreaterThan(0.9);
    await expect(
      classify(models, { select: {} }, [{ metric: 'rain', t: [1], v: [1] }]),
    ).rejects.toThrow('None of the selected');
  });

  it('gives no rows for a range with no readings', async () => {
    expect((await classify(models, { from: 9e9 })).rows).toEqual([]);
  });
});

it.each([
  ['naive-bayes', 'raw'],
  ['naive-bayes', 'window'],
  ['c45', 'raw'],
])('%s learns from %s features', async (method, features) => {
  const { rows } = await classify((await train({ method, features })).models, { from: 1_000_000 });
  expect(shareOf(rows, [1600, 1660, 'busy'])).toBeGreaterThan(0.8);
  expect(rows[630].metrics[0]).toBe('cpu');
});

it('counts aligned series in bulk as it counts them row by row', async () => {
  // One stray reading, outside the labels, is enough to misalign them.
  const labels = labelsOf(1000, TAUGHT).map((label) => ({ ...label, from: label.from || 5000 }));
  labels.push({ ...labels[0], from: 0, to: 1000 });
  const stray = structuredClone(STORED);
  stray[1].t[2] += 1;
  const [bulk, byRow] = [
    await train({ method: 'naive-bayes' }, STORED, labels),
    await train({ method: 'naive-bayes' }, stray, labels),
  ];
  const terms = ({ models }) => models[0].body.learned.bayes.terms.flatMap((some) => [...some]);
  expect(terms(bulk)).toEqual(terms(byRow).map((term) => expect.closeTo(term, 8)));
  expect(bulk.summary.validation).toEqual(byRow.summary.validation);
});

it('sums up aligned series in bulk as it does row by row', async () => {
  // Faint enough to flicker, long enough for several turns, and misaligned in the last.
  const blur = ({ v, ...rest }, m) => {
    const random = seededRandom(`blur ${m}`);
    return { ...rest, v: v.map((value) => value + 80 * random() * random()) };
  };
  const stored = host('a', 70_000, [...TAUGHT, [32_700, 32_900, 'leak']]).map(blur);
  stored[1].t[69_000] += 1;
  const { models } = await train({ method: 'naive-bayes' }, stored);
  const range = { from: 100_000 };
  const [bulk, byRow] = [
    await classify(models, { ...range, rows: false }, stored),
    await classify(models, { ...range, shards: 3 }, stored),
  ];
  expect(bulk.rows).toEqual([]);
  expect(bulk.summary.findings.length).toBeGreaterThan(20);
  expect(bulk.summary).toEqual(byRow.summary);
});

it('gives the same model and rows for any shards and packing', async () => {
  const stored = [...STORED, ...host('b', 600, [[200, 260, 'busy']]), ...host('c', 33_000, [])];
  const labels = labelsOf(1000, TAUGHT);
  labels.push(...labels.slice(0, 2).map((label) => ({ ...label, tags: { host: 'b' } })));
  for (const method of ['ensemble', 'naive-bayes']) {
    const [one, many] = [
      await train({ method, shards: 1 }, stored, labels),
      await train({ method, shards: 7 }, stored, labels, 97),
    ];
    expect(JSON.stringify(many)).toBe(JSON.stringify(one));
  }
  const { models } = await train({ method: 'c45', features: 'ratio-bins' });
  const [one, many] = [
    await classify(models, { shards: 1 }, stored),
    await classify(models, { shards: 7 }, stored, 997),
  ];
  expect(one.rows).toHaveLength(35_600);
  expect(JSON.stringify(many)).toBe(JSON.stringify(one));
});

describe('poor training data', () => {
  it('learns from one stretch of each class, and lets go when a fault ends', async () => {
    const taught: Faults = [
      [300, 600, 'busy'],
      [600, 900, 'leak'],
    ];
    const stored = host('a', 1400, [...taught, [1100, 1200, 'busy']]);
    const { rows } = await classify(
      (await train({}, stored, labelsOf(900, taught))).models,
      {},
      stored,
    );
    for (const span of [
      [900, 1100, 'normal'],
      [1100, 1200, 'busy'],
      [1200, 1400, 'normal'],
    ])
      expect(shareOf(rows, span)).toBeGreaterThan(0.98);
  });

  it('learns from timestamps that do not line up', async () => {
    const stored = host('a', 2000, [...TAUGHT, ...LATER], [0, 300, 700]);
    const { models, summary } = await train({}, stored);
    expect(summary.rows).toBe(3000);
    const { rows } = await classify(models, { from: 1_500_000 }, stored);
    expect(shareOf(rows, [1600, 1660, 'busy'])).toBeGreaterThan(0.9);
    expect(shareOf(rows, [1660, 2000, 'normal'])).toBeGreaterThan(0.95);
  });

  it('keeps its sample small when timestamps stop lining up', async () => {
    const stored = Array.from({ length: 20 }, (_, m) => ({
      ...host('a', 2000, TAUGHT)[m % 3],
      metric: `m${m}`,
      t: Array.from({ length: 2000 }, (_, i) => i * 1000 + (i < 300 ? 0 : m)),
    }));
    const { summary } = await train({ method: 'naive-bayes', features: 'window' }, stored);
    expect(summary.rows).toBe(300 + 700 * 20);
    expect(Number(/sample of (\d+)/.exec(summary.notes.join())![1])).toBeLessThan(9000);
  });

  it('learns a fault during which the longest series is silent', async () => {
    const stored = host('a', 2000, TAUGHT).map(({ t, v, ...name }, m) => {
      const isKept = (_, i) => (m === 2 ? i < 200 || i >= 260 : i < 1000);
      return { ...name, t: t.filter(isKept), v: v.filter(isKept) };
    });
    const { summary } = await train({}, stored, labelsOf(400, TAUGHT.slice(0, 1)));
    expect(summary.validation.classes.map((one) => one.rows)).toEqual([340, 60]);
  });

  it('learns from normal rows alone, with a constant metric', async () => {
    const stored = host('a', 800, [[600, 660, 'busy']]);
    stored[1].v.fill(5);
    const { models, summary } = await train({}, stored, labelsOf(500, []));
    expect(summary.validation).toMatchObject({ precision: null, f1: null });
    const { rows } = await classify(models, {}, stored);
    expect(shareOf(rows, [600, 660, 'unknown'])).toBeGreaterThan(0.9);
    expect(shareOf(rows, [660, 800, 'normal'])).toBeGreaterThan(0.95);
    expect(rows.every(({ confidence }) => confidence >= 0 && confidence <= 1)).toBe(true);
  });

  it.each([
    [{}, [], 'No label covers'],
    [{}, labelsOf(5, []), 'hold 5 rows'],
    [{}, labelsOf(30, []), 'at least 50 normal rows'],
    [{}, labelsOf(0, TAUGHT.slice(0, 1)), 'Every labelled row is "busy"'],
    [{ method: 'c45' }, labelsOf(500, []), 'Every labelled row is "normal"'],
    [{}, labelsOf(500, [[10, 20, 'unknown']]), 'is kept for faults'],
  ])('is refused: %#', async (fields, labels, message) => {
    await expect(train(fields, STORED, labels)).rejects.toThrow(message);
  });
});

describe('with no training', () => {
  const cpu = (tags, t, v) => ({ metric: 'cpu', tags, t, v });

  it("gives a host the worst of its own and its machines' states", async () => {
    const { rows } = await runInMemory({ kind: 'classify', method: 'bands' }, [
      cpu({ host: 'h' }, [0, 10, 20], [10, 10, 30]),
      cpu({ host: 'h', instance: 'vm1' }, [0, 11, 20], [10, 90, 10]),
      cpu({ host: 'h', instance: 'vm2' }, [0, 10, 20], [10, 10, 10]),
    ]);
    expect(
      rows
        .filter(({ tags }) => !tags.instance)
        .map(({ t, label, metrics }) => [t, label, ...metrics]),
    ).toEqual([
      [0, 'normal'],
      [10, 'normal'],
      [11, 'serious', 'vm1/cpu'],
      [20, 'minor', 'cpu'],
    ]);
    expect(rows).toHaveLength(10);
  });

  it('refuses ratios of negative values', async () => {
    const run = runInMemory({ kind: 'classify', method: 'ratio-bins' }, [cpu({}, [0, 1], [1, -1])]);
    await expect(run).rejects.toThrow('cpu is -1');
  });
});

it('measures any fault against normal', () => {
  const counts = [
    [90, 6, 4],
    [2, 6, 2],
    [0, 0, 10],
  ];
  expect(validationOf(['normal', 'a', 'b'], counts, 5)).toMatchObject({
    accuracy: 106 / 120,
    precision: 18 / 28,
    recall: 18 / 20,
    f1: 36 / 48,
    falseAlarmShare: 10 / 28,
  });
});

it("leaves out each source's own rejected readings", async () => {
  const rejected = [{ from: 0, to: 100_000 }];
  const other = host('b', 300, []).map((one) => ({ ...one, rejected }));
  const labels = [...labelsOf(1000, TAUGHT), { ...labelsOf(300, [])[0], tags: { host: 'b' } }];
  const { summary } = await train(
    { method: 'naive-bayes', shards: 1 },
    [...STORED, ...other],
    labels,
  );
  expect(summary.validation.classes.map((one) => one.rows)).toEqual([760 + 200, 120, 120]);
});
