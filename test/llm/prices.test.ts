import { expect, test } from 'vitest';
import { usageOf } from '../../src/llm/fields.ts';
import { lookUpModel, tariffOf } from '../../src/llm/prices.ts';
import { serverAt, wire } from './wire.ts';

const LOCAL = 'http://localhost:4000/v1';
const counts = { input: 100_000, cached: 50_000, written: 20_000, output: 1000 };

test('cached tokens have their own price, or else that of input', () => {
  expect(tariffOf({ input: 10, output: 100, cached: 1 })(counts)).toBeCloseTo(0.65);
  expect(tariffOf({ input: 10, output: 100 })(counts)).toBeCloseTo(1.1);
});

test.each([
  ['https://api.anthropic.com/v1', 'claude-sonnet-4-5'],
  ['https://openrouter.ai/api/v1', 'anthropic/claude-sonnet-4.5'],
  [LOCAL, 'anthropic/claude-sonnet-4.5'],
])('the bundled list prices %s %s, with its cache', async (address, name) => {
  expect((await lookUpModel(serverAt(address), name)).tariff(counts)).toBeCloseTo(0.09 + 0.015 + 0.075 + 0.015);
});

test.each([
  ['claude-opus-5-6', 0.25],
  ['claude-sonnet-5-6', 0.125],
  ['anthropic/claude-fable-5.2', 0.49],
  ['claude-mythos-5-2', 0.49],
  ['claude-mythos-5-1', 0.6125],
  ['claude-mythos-5', 0.65],
])('%s has a price, though the list may lack it', async (name, dollars) => {
  expect((await lookUpModel(serverAt(LOCAL), name)).tariff(counts)).toBeCloseTo(dollars, 6);
});

test.each([
  ['gpt-5', 272_000],
  ['openai/gpt-5.4', 922_000],
  ['gpt-4o', 128_000],
])('%s takes %i tokens of input', async (name, tokens) => {
  expect(await (await wire([], {}, name)).model.window()).toBe(tokens);
});

test.each(['deepseek-r1:7b', 'deepseek-r1', 'gpt-oss-20b', 'mistral-nemo'])(
  'a copy of %s has no price',
  async (name) => {
    expect(await lookUpModel(serverAt(LOCAL), name)).toBeUndefined();
  },
);

test.each([
  [{ cost: 0 }, 0],
  [{ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, 5.25],
  [{ cost: 0.25, cost_details: { upstream_inference_cost: 0.25 } }, 0.25],
  [{ cost: { total_cost: 2 } }, 2],
  [{ cost_in_usd_ticks: 5e9 }, 0.5],
  [{ cost: 'free' }, undefined],
])("the server's figure in %j is %s", (fields, cost) => {
  expect(usageOf({ prompt_tokens: 10, ...fields }).cost).toBe(cost);
});

test('reasoning that only the total shows is output', () => {
  expect(usageOf({ prompt_tokens: 10, completion_tokens: 5, total_tokens: 115 }).output).toBe(105);
});

test("a window that a maker's entry lacks comes from a router's", async () => {
  const gemini = serverAt('https://generativelanguage.googleapis.com/v1beta/openai');
  expect((await lookUpModel(gemini, 'models/gemini-2.5-pro')).window).toBe(1_048_576);
});
