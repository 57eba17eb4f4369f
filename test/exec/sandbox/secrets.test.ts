import { expect, test } from 'vitest';
import { withoutSecrets } from '../../../src/exec/sandbox/secrets.ts';

test.each([
  ['registry=https://r.test/\r\n//r.test/:_authToken=abc\r\n_auth = abc\r\n', 'registry=https://r.test/\r\n'],
  ['; //r.test/:_password=abc\n@a:registry=https://r.test/@a/', '@a:registry=https://r.test/@a/'],
  ['"//r.test/:_authToken" "abc"\nregistry "https://r.test"', 'registry "https://r.test"'],
  ['npmScopes:\n  a:\n    npmAuthToken: abc\n    npmAlwaysAuth: true', 'npmScopes:\n  a:\n    npmAlwaysAuth: true'],
  ['index-url = https://me:a@bc@r.test/simple', 'index-url = https://r.test/simple'],
  ['registry = { url = "https://r.test", token = "abc" }', 'registry = { url = "https://r.test", token = "" }'],
  ['<server><id>a</id><password>abc</password></server>', '<server><id>a</id></server>'],
  ['[url "https://abc@r.test/"]\n\textraHeader = Authorization: abc\n', '[url "https://r.test/"]\n'],
  ['BUNDLE_GEMS__TEST: "me:abc"\nBUNDLE_JOBS: "4"', 'BUNDLE_JOBS: "4"'],
  ['[credential]\n\thelper = "!f() { echo password=abc; }; f"\n', '[credential]\n'],
  ['<properties><sonar.token>abc</sonar.token></properties>', '<properties></properties>'],
  [`channels: [https://r.test/t/${'ab-12'.repeat(5)}/main]`, 'channels: [https://r.test/main]'],
  ['//r.test/:_authToken=${WITHHELD_TOKEN}\n', ''],
])('takes the secret out of %j', (text, cleaned) => {
  expect(withoutSecrets(text)).toBe(cleaned);
});

test.each([
  '//r.test/:_authToken=${NPM_TOKEN}\n',
  '[user]\n\temail = me@a.test\n\tsigningkey = 1\n[url "ssh://git@r.test/"]\n',
  'registry=https://r.test/token:1/\n',
])('leaves %j as it is', (text) => {
  expect(withoutSecrets(text, ['NPM_TOKEN'])).toBe(text);
});
