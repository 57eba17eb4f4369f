import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { fetchModels, findModel, modelNames, onlyModel } from '../../src/llm/listing.ts';
import { listen } from '../support/http.ts';
import { KEY, serverAt } from './wire.ts';

async function listing(content) {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push({ url, key: headers.authorization, organisation: headers['openai-organization'] });
    response.end(typeof content === 'string' ? content : JSON.stringify(content));
  });
  return { origin: `http://127.0.0.1:${await listen(server)}`, asked };
}

test('with neither an address nor a key there is no server', () => {
  expect(() => serverAt(undefined, {}, {})).toThrow(/No model server is set.*OPENAI_API_KEY.*base_url/);
});

test('a key that no header can hold is refused without being shown', () => {
  expect(() => serverAt(undefined, {}, { OPENAI_API_KEY: 'sk-one\ntwo' })).toThrow(
    /^OPENAI_API_KEY holds a line break[^\n]*again\.$/,
  );
});

test.each([
  [{}, {}, undefined],
  [{}, { OPENAI_API_KEY: ` ${KEY}\n`, OPENAI_ORG_ID: 'org-1' }, `Bearer ${KEY}`],
  [{ api_key_env: 'OTHER' }, { OPENAI_API_KEY: KEY }, undefined],
  [{ api_key_env: 'OTHER' }, { OPENAI_API_KEY: KEY, OTHER: 'other' }, 'Bearer other'],
])('with settings %j and environment %j, the key header is %s', async (settings, env, key) => {
  const { origin, asked } = await listing({ data: [] });
  await fetchModels(serverAt(origin, settings, env));
  expect(asked).toEqual([{ url: '/models', key, organisation: undefined }]);
});

test.each([
  ['/v1/', '/v1/models'],
  ['/v1/chat/completions', '/v1/models'],
  ['/openai/v1?api-version=1', '/openai/v1/models?api-version=1'],
])('a base_url that ends in %s is asked at %s', async (typed, url) => {
  const { origin, asked } = await listing({ data: [] });
  await fetchModels(serverAt(origin + typed));
  expect(asked).toMatchObject([{ url }]);
});

test('the list gives chat models in order, with the window that each is served with', async () => {
  const data = [
    { id: 'c', meta: { n_ctx: 4096, n_ctx_train: 131_072 } },
    { id: 'text-embedding-small' },
    { id: 'b', max_model_len: 8192 },
    { id: 'a', context_length: 200_000 },
    { id: 'd' },
  ];
  const models = await fetchModels(serverAt((await listing({ data })).origin));
  expect(models.map(({ name, window }) => `${name} ${window}`)).toEqual([
    'a 200000',
    'b 8192',
    'c 4096',
    'd undefined',
  ]);
});

test.each([
  [[{ id: 'a' }], ['a']],
  [{ data: null }, []],
])('the list %j is read', async (content, names) => {
  expect(await modelNames(serverAt((await listing(content)).origin))).toEqual(names);
});

test('a page in place of the list is explained', async () => {
  await expect(modelNames(serverAt((await listing('<html>')).origin))).rejects.toThrow('Check base_url');
});

test('with no model named, only a list of one decides', () => {
  const server = serverAt();
  expect(onlyModel(server, ['a'])).toBe('a');
  expect(() => onlyModel(server, ['a', 'b'])).toThrow(/has a, b\. Choose one with --model/);
  expect(() => onlyModel(server, [])).toThrow('has no model');
});

test.each([
  ['qwen3', 'qwen3:latest'],
  ['gemini', 'models/gemini'],
  ['maker/big:nitro', 'maker/big'],
  ['qwen3:70b', undefined],
])('the model %s is listed as %s', (name, listed) => {
  const models = ['qwen3:latest', 'models/gemini', 'maker/big'].map((each) => ({ name: each }));
  expect(findModel(models, name)?.name).toBe(listed);
});
