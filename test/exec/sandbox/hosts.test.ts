import { expect, test } from 'vitest';
import { allowsHost, parseHost } from '../../../src/config/hosts.ts';

test.each([
  ['example.com', 'example.com', 443, true],
  ['Example.COM.', 'example.com', 8080, true],
  ['example.com', 'example.com.', 80, true],
  ['example.com', 'www.example.com', 443, false],
  ['example.com:80', 'example.com', 80, true],
  ['example.com:80', 'example.com', 443, false],
  ['*.example.com', 'a.b.example.com', 443, true],
  ['*.example.com', 'example.com', 443, false],
  ['*.example.com', 'badexample.com', 443, false],
  ['*.example.com', 'a.example.com.test', 443, false],
  ['bücher.example', 'xn--bcher-kva.example', 443, true],
  ['[0:0::1]:81', '[::1]', 81, true],
  ['127.0.0.1', '127.0.0.10', 80, false],
])('%s covers %s:%d: %s', (rule, hostname, port, isAllowed) => {
  expect(allowsHost([rule], hostname, port)).toBe(isAllowed);
});

test.each(['', '*', '*.', 'a.*.com', '*.1', 'https://a.com', 'a.com/b', 'a.com:0', 'a.com:65536', 'a,b', 'u@a', '::1'])(
  '"%s" is no host',
  (text) => expect(parseHost(text)).toBeUndefined(),
);
