// For the published tables, expected trees and counts are those of Weka 3.6.14, with its default options.
import { describe, expect, it } from 'vitest';
import { sharesFor } from '#algorithms';
import { analysisFor, labelledTable, labelsByModel } from '#analyses';
import { parseArff } from '#formats';
import { hasReferenceTables, referenceTable } from './support/reference.js';

function tableOf(names: string, lines: string[]) {
  const cell = (text: string) => (text === '?' ? null : Number.isNaN(+text) ? text : +text);
  const rows = lines.map((line) => line.trim().split(/[ ,]/).map(cell));
  const attributes = names.split(' ').map((name, at) => {
    const values = [...new Set(rows.map((row) => row[at]))].filter(
      (one) => typeof one === 'string',
    );
    return values.length > 0 ? { name, type: 'nominal', values } : { name, type: 'numeric' };
  });
  return { attributes, rows };
}

const reference = (name: string) => parseArff(referenceTable(`${name}.arff`));

async function train(table, method: string) {
  const request = { kind: 'train-table', model: 'm', method, seed: 1 };
  const input = labelledTable(table, { ignore: [] });
  let prepared, model;
  const context = {
    loadBlocks: async () => [],
    pause: async () => {},
    detail: async () => prepared,
    saveModel: async (draft, body) => ((model = body), draft),
  };
  const [intake, finish] = analysisFor(request).stages;
  prepared = (await intake.map(request, input, context)).detail;
  const outputs = [];
  for (const shard of await intake.reduce(request, [], context))
    outputs.push((await finish.map(request, shard, context)).output);
  const { summary } = await finish.reduce(request, outputs, context);
  const labels = [...labelsByModel(model, table).labels];
  const wrong = [...labels.keys()].filter((row) => labels[row] !== table.rows[row].at(-1));
  return { model, summary, wrong };
}

describe.skipIf(!hasReferenceTables)('the weather', () => {
  it('gets naive Bayes posteriors with one added to every count', async () => {
    const weather = reference('weather.nominal');
    const { model, wrong } = await train(weather, 'naive-bayes');
    const yes = (cells: string[]) =>
      sharesFor(
        model.learned,
        Float64Array.from(cells, (cell, f) => model.table.values[f].indexOf(cell)),
      )[model.classes.indexOf('yes')];
    const rows = [...weather.rows.map((row) => row.slice(0, 4)), ['sunny', 'cool', 'high', 'TRUE']];
    expect(rows.map((row) => yes(row).toFixed(6)).join(' ')).toBe(
      '0.295753 0.152529 0.736822 0.554430 0.867245 0.736822 0.913035 0.411740 0.786079 0.844814 0.567543 0.666644 0.924521 0.347803 0.264686',
    );
    expect(wrong).toEqual([5]);
    expect((await train(reference('weather.numeric'), 'naive-bayes')).wrong).toEqual([5]);
  });

  it.each([
    ['nominal', ['|  humidity = high: no (3)', '|  humidity = normal: yes (2)']],
    ['numeric', ['|  humidity <= 75: yes (2)', '|  humidity > 75: no (3)']],
  ])("gets J48's %s tree", async (form, sunny) => {
    const { summary, wrong } = await train(reference(`weather.${form}`), 'c45');
    expect(summary.settings.tree).toEqual([
      'outlook = sunny',
      ...sunny,
      'outlook = overcast: yes (4)',
      'outlook = rainy',
      '|  windy = TRUE: no (2)',
      '|  windy = FALSE: yes (3)',
    ]);
    expect(wrong).toEqual([]);
  });
});

describe.skipIf(!hasReferenceTables)('the irises', () => {
  it("get J48's tree", async () => {
    const { summary, wrong } = await train(reference('iris'), 'c45');
    expect(summary.settings.tree).toEqual([
      'petalwidth <= 0.6: Iris-setosa (50)',
      'petalwidth > 0.6',
      '|  petalwidth <= 1.7',
      '|  |  petallength <= 4.9: Iris-versicolor (48/1)',
      '|  |  petallength > 4.9',
      '|  |  |  petalwidth <= 1.5: Iris-virginica (3)',
      '|  |  |  petalwidth > 1.5: Iris-versicolor (3/1)',
      '|  petalwidth > 1.7: Iris-virginica (46/1)',
    ]);
    expect(wrong).toHaveLength(3);
  });

  it('get 144 right by naive Bayes, and more by the ensemble', async () => {
    const { wrong } = await train(reference('iris'), 'naive-bayes');
    expect(wrong.map((row) => Math.floor(row / 50))).toEqual([1, 1, 1, 2, 2, 2]);
    expect((await train(reference('iris'), 'ensemble')).wrong.length).toBeLessThan(5);
  });
});

describe('tables worked out on paper', () => {
  it('get naive Bayes posteriors', async () => {
    const lines = ['on 1 ok', 'on 3 ok', 'off 2 ok', 'off 2 bad', 'off 6 bad'];
    const { model } = await train(tableOf('fan load state', lines), 'naive-bayes');
    const ok = (...row: number[]) => sharesFor(model.learned, Float64Array.from(row))[0];
    const [forOk, forBad] = [(4 / 7) * (3 / 5), (3 / 7) * (1 / 4)];
    expect(ok(0, NaN)).toBeCloseTo(forOk / (forOk + forBad), 12);
    // Loads have means 2 and 4, and variances 2/3 and 4.
    const odds = (forOk / forBad) * Math.sqrt(6) * Math.exp(1 / 2);
    expect(ok(0, 2)).toBeCloseTo(odds / (1 + odds), 12);
  });

  it('get a C4.5 tree that cuts at a training value and does not chase one error', async () => {
    const lines = Array.from({ length: 12 }, (_, i) => [
      `off ${10 * i} ${i === 5 ? 'ok' : 'bad'}`,
      `on ${10 * i} ${i < 9 ? 'ok' : 'bad'}`,
    ]).flat();
    expect((await train(tableOf('fan load state', lines), 'c45')).summary.settings.tree).toEqual([
      'fan = off: bad (12/1)',
      'fan = on',
      '|  load <= 80: ok (9)',
      '|  load > 80: bad (3)',
    ]);
  });
});

it.each(['ensemble', 'naive-bayes', 'c45'])(
  '%s copes with constant and missing cells',
  async (method) => {
    const lines = Array.from(
      { length: 40 },
      (_, i) => `7 ? ${i % 9 ? i : '?'} ${i < 20 ? 'a' : 'b'}`,
    );
    const { summary, wrong } = await train(tableOf('flat empty x y', lines), method);
    expect(wrong.filter((row) => row % 9 !== 0 && Math.abs(row - 20) > 1)).toEqual([]);
    expect(summary.validation.accuracy).toBeGreaterThan(0.75);
  },
);

it.each([
  [['1 a', '2 a'], 'Every labelled row is "a"'],
  [['1 ?', '2 ?'], 'No row has a label in column "y"'],
])('refuses %j', async (lines, message) => {
  await expect(train(tableOf('x y', lines), 'c45')).rejects.toThrow(message);
});
