import { StringDecoder } from 'node:string_decoder';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeLine, lineSplitter } from '../../src/protocol/frames.ts';
import { answerRequest } from '../../src/protocol/requests.ts';

test('frames survive being cut anywhere, inside a character too', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ stringUnit: 'binary' })), fc.array(fc.nat(30)), (values, sizes) => {
      const bytes = Buffer.from(values.map(encodeLine).join(''));
      const [lines, decoder] = [[] as string[], new StringDecoder()];
      const take = lineSplitter((line) => lines.push(line));
      let at = 0;
      for (const size of [...sizes, bytes.length]) take(decoder.write(bytes.subarray(at, (at += size))));
      expect(lines).toEqual(values.map((value) => JSON.stringify(value)));
    }),
  );
});

test('an intent that is not understood is refused, and a line that is no request is not answered', async () => {
  const answer = async () => ({ ok: true }) as const;
  expect(await answerRequest('{"id":4,"intent":{"type":"fly"}}', answer)).toMatchObject({
    id: 4,
    reply: { ok: false },
  });
  for (const line of ['', 'null', '{"intent":{"type":"diff"}}']) expect(answerRequest(line, answer)).toBeUndefined();
});
