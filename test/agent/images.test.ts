import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sizeOfMessages } from '../../src/agent/context/meter.ts';
import { conversation } from '../support/conversation.ts';
import { refuse, say, use } from '../support/model.ts';
import { wire } from '../llm/wire.ts';

/** The header of a PNG, which is all that Wilk reads of one. */
function png(width, height, bytes = 40) {
  const file = Buffer.alloc(bytes);
  file.write('89504e470d0a1a0a0000000d49484452', 'hex');
  file.writeUInt32BE(width, 16);
  file.writeUInt32BE(height, 20);
  return file;
}
const files = { 'a.png': png(4, 3), 'misnamed.jpg': png(8, 6) };
const url = (file) => `data:image/png;base64,${file.toString('base64')}`;
const shown = (request) => JSON.stringify(request).match(/data:image[^"]+/g) ?? [];
const read = (path) => use('file_read', { path });

test('an image follows its results, a mention has its own, and each request extends the last', async () => {
  const script = [
    {
      calls: [
        ['file_read', { path: 'a.png' }],
        ['file_search', { pattern: 'x' }],
      ],
    },
  ];
  const wilk = await conversation({ files, script });
  await wilk.ask('look');
  await wilk.ask('and @misnamed.jpg');
  const [, second, third] = wilk.model.requests;
  expect(wilk.row('Read(a.png)').summary).toBe('PNG image, 4x3, 40 B');
  expect([shown(third), wilk.model.faults]).toEqual([Object.values(files).map(url), []]);
  expect(third.messages.slice(0, second.messages.length)).toEqual(second.messages);
  expect(readdirSync(join(wilk.engine.folder, 'images'))).toHaveLength(2);
});

test('a named agent is shown the image of its message', async () => {
  const wilk = await conversation({ files });
  await wilk.ask('@code-analyzer what is @a.png');
  expect(shown(wilk.model.requests[0])).toEqual([url(files['a.png'])]);
});

test.each([
  ['responses', { type: 'input_image', image_url: 'data:image/png;base64,AAAA', detail: 'auto' }],
  ['anthropic', { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }],
])('on %s, a result and a message both hold their image', async (api, part) => {
  const { ask, after, server } = await wire(() => refuse(401, {}), { api });
  const images = [{ file: 'a', type: 'image/png' }];
  const messages = after({ text: '', calls: [{ id: 'c', name: 'look', arguments: '{}' }] });
  for (const at of [0, 2]) messages[at].images = images;
  await expect(ask({ messages, readImage: () => 'AAAA' })).rejects.toThrow('refused the key');
  expect(JSON.stringify(server.requests[0]).split(JSON.stringify(part))).toHaveLength(3);
});

test.each([
  [400, 'content must be a string'],
  [404, 'No endpoints found that support image input'],
  [500, 'image input is not supported - hint: you may need to provide the mmproj'],
  [413, 'Request Entity Too Large'],
])('after a refusal with %i (%s) the model gets text, and the session goes on', async (status, message) => {
  const script = (request, number) =>
    shown(request).length ? refuse(status, { error: { message } }) : number ? say('Fine.') : read('a.png');
  const wilk = await conversation({ files, script });
  expect([(await wilk.ask('look')).reply, (await wilk.ask('and?')).reply]).toEqual(['Fine.', 'Fine.']);
  expect([wilk.model.requests.length, wilk.notices.length]).toEqual([4, 1]);
  expect(wilk.model.results()[0]).toContain("can't be shown");
});

test('one refused image costs no other, and another fault costs none', async () => {
  let isBroken = true;
  const script = (request) =>
    isBroken || shown(request).includes(url(files['misnamed.jpg'])) ? refuse(400, { error: 'No.' }) : say('Fine.');
  const wilk = await conversation({ files, script });
  expect((await wilk.ask('see @a.png')).status).toBe('failed');
  isBroken = false;
  await wilk.ask('again');
  await wilk.ask('see @misnamed.jpg');
  expect(shown(wilk.model.requests.at(-1))).toEqual([url(files['a.png'])]);
});

test('an image that is gone from the session becomes a note', async () => {
  const wilk = await conversation({ files });
  await wilk.ask('see @a.png');
  rmSync(join(wilk.engine.folder, 'images'), { recursive: true });
  await wilk.ask('again');
  expect(wilk.model.heard()).toContain("can't be shown");
});

test.each([
  ['is 6 MB, and an image may be 5 MB', () => png(4, 3, 6_000_000)],
  ['is 9000x3, and a side may be 8000', () => png(9000, 3)],
  ['is a damaged image', () => png(4, 3).subarray(0, 14)],
])('an image that %s is refused', async (words, content) => {
  const wilk = await conversation({ files: { 'a.png': content() }, script: [read('a.png')] });
  await wilk.ask('look');
  expect(wilk.model.results()[0]).toContain(`a.png ${words}`);
});

test('an image counts by its area, not its bytes', () => {
  const tokens = (width, height) =>
    sizeOfMessages([{ role: 'user', text: '', images: [{ width, height, bytes: 4e6 }] }]) / 3.6;
  expect([tokens(1000, 750), tokens(8000, 8000)].map((count) => Math.round(count / 100))).toEqual([10, 25]);
});

test('more images than a provider takes are compacted away', async () => {
  const many = Object.fromEntries(
    Array.from({ length: 23 }, (_, number) => [`${number}.png`, png(2500, 100 + number)]),
  );
  let next = 0;
  const script = ({ tools, tool_choice }) =>
    tools && !tool_choice && next < 23 ? read(`${next++}.png`) : say('Notes.');
  const wilk = await conversation({ files: many, script });
  await wilk.ask('look');
  expect(Math.max(...wilk.model.requests.map((request) => shown(request).length))).toBe(20);
  expect(shown(wilk.model.requests.at(-1)).at(-1)).toBe(url(many['22.png']));
});
