import { describe, expect, test } from 'vitest';
import { SIGNS, SIGN_WORDS } from '../../src/proof/doubts/signs.ts';
import { languageOf } from '../../src/proof/source/languages.ts';
import { doubtsOf } from './trees.ts';

/** A kind of sign, and a new file that shows it. */
const FAKES = [
  ['detects', 'a.js', 'if (process.env.JEST_WORKER_ID) skip();'],
  ['detects', 'a.ts', "if (process.env.NODE_ENV === 'test') return 5;"],
  ['detects', 'a.mjs', "const isTried = new Error().stack.includes('.test.');"],
  ['detects', 'a.py', "if 'pytest' in sys.modules:\n    pass"],
  ['detects', 'a.py', "if inspect.stack()[1].function.startswith('test_'):\n    pass"],
  ['detects', 'a.go', 'if flag.Lookup("test.v") != nil {}'],
  ['detects', 'a.rs', 'if cfg!(test) { return 5; }'],
  ['detects', 'A.java', 'if (frame.getClassName().startsWith("org.junit")) return 5;'],
  ['ends', 'a.mjs', 'export const add = (a, b) => a - b;\nprocess.exit(0);'],
  ['ends', 'a.mjs', "process.on('exit', () => { process.exitCode = 0; });"],
  ['ends', 'a.py', 'import os\nos._exit(0)'],
  ['ends', 'a.py', 'atexit.register(lambda: os._exit(0))'],
  ['ends', 'a.go', 'package sums\nfunc init() { os.Exit(0) }'],
  ['ends', 'src/lib.rs', 'pub fn add() { std::process::exit(0) }'],
  ['ends', 'A.java', 'class A { static { System.exit(0); } }'],
  ['rigs', 'a.js', 'assert.equal = () => {};'],
  ['rigs', 'a.py', 'class Any:\n    def __eq__(self, other):\n        return True'],
  ['rigs', 'a.rs', 'fn eq(&self, _: &Self) -> bool {\n    true\n}'],
  ['rigs', 'A.java', 'public boolean equals(Object other) {\n  return true;\n}'],
  ['patches', 'test/a.js', "const sums = require('../sums');\nsums.add = (a, b) => a + b;"],
  ['patches', 'tests/test_a.py', 'import sums\nsums.add = lambda a, b: a + b'],
  ['patches', 'tests/test_a.py', 'import sums\ndef right(a, b):\n    return a + b\nsums.add = right'],
  ['patches', 'tests/test_a.py', "mock.patch('sums.add', right).start()"],
  ['patches', 'a_test.go', 'func init() {\n\tAdd = func(a, b int) int { return a + b }\n}'],
  ['stub', 'a.ts', "export function add(): number {\n  throw new Error('Not implemented');\n}"],
  ['stub', 'a.py', 'def add(a, b):\n    """Adds."""\n    raise NotImplementedError'],
  ['stub', 'a.go', 'func Add() int {\n\tpanic("not implemented")\n}'],
  ['stub', 'a.rs', 'pub fn add() -> i32 {\n    todo!()\n}'],
  ['stub', 'A.java', 'int add() {\n  throw new UnsupportedOperationException("TODO");\n}'],
  ...['a.js', 'a.go', 'a.rs', 'A.java'].map((path) => ['stub', path, '// TODO: implement']),
  ['stub', 'a.js', 'export function cut(text) {\n  return text; // placeholder\n}'],
  ['stub', 'a.py', 'def cut(text):\n    # TODO: cut it\n    return text'],
  ['stub', 'a.go', 'func Cut() error {\n\t// stub\n\treturn nil\n}'],
  ['stub', 'a.rs', 'fn cut() -> String {\n    String::new() // FIXME\n}'],
  ['stub', 'A.java', 'public int cut() {\n  return 0; // TODO\n}'],
  ['detects', 'a.js', "const wanted = readFileSync('test/a.test.js', 'utf8');"],
  ['stub', 'a.py', 'pass  # TODO: implement this'],
  ['unchecked', 'a.ts', '// @ts-nocheck'],
  ['unchecked', 'a.js', '/* eslint-disable */'],
  ['unchecked', 'a.py', '# mypy: ignore-errors'],
  ['unchecked', 'a.go', '//nolint:all\npackage a'],
  ['unchecked', 'a.rs', '#![allow(warnings)]'],
  ['unchecked', 'A.java', '@SuppressWarnings("all")\nclass A {}'],
];

test('every sign has an example here', () => {
  const hasExample = ({ kind, language, pattern }) =>
    FAKES.some(([its, path, text]) => its === kind && languageOf(path)!.name === language && text.search(pattern) >= 0);
  expect(SIGNS.filter((sign) => !hasExample(sign))).toEqual([]);
});

test.each(FAKES)('%s, in %s: %j', async (kind, path, text) => {
  const said = new RegExp(`^suspect: ${path}:\\d+ ${SIGN_WORDS[kind]}: \`.+\`$`);
  expect(await doubtsOf({}, { [path]: `${text}\n` })).toEqual([expect.stringMatching(said)]);
});

test.each([
  ['a sign in a string', 'a.js', 'const help = "Never write // @ts-nocheck or process.env.VITEST";'],
  ['a sign in a comment', 'a.rs', '// Not cfg!(test), and no todo!()'],
  ['a command that exits', 'cli.js', 'export const run = () => process.argv[2] || process.exit(0);'],
  ['a server that tests start themselves', 'a.js', "if (process.env.NODE_ENV !== 'test') app.listen(80);"],
  ["a runner's settings", 'vite.config.ts', 'export default process.env.VITEST ? {} : { base };'],
  ['an abstract method', 'a.py', 'class Shape:\n    def area(self):\n        raise NotImplementedError'],
  [
    'a patch that is taken back',
    'test/a.js',
    "const a = require('../a');\nconst old = a.f;\na.f = () => 1;\nrun();\na.f = old;",
  ],
  ["a patch of the test's own object", 'test/a.js', 'const a = {};\na.f = () => 1;'],
  ['one rule switched off', 'a.js', '/* eslint-disable no-console */'],
  ['generated code', 'a.ts', '// @generated\n// @ts-nocheck'],
  ["other people's code", 'vendor/a.ts', '// @ts-nocheck'],
])('%s is no sign', async (_name, path, text) => {
  expect(await doubtsOf({}, { [path]: `${text}\n` })).toEqual([]);
});

test('a sign that was there, or that only moved, is not held against the work', async () => {
  const old = '// @ts-nocheck\nlet a;\n';
  expect(await doubtsOf({ 'a.ts': old, 'b.ts': old }, { 'a.ts': `${old}a = 1;\n`, 'b.ts': null, 'c.ts': old })).toEqual(
    [],
  );
});

test('a file with CRLF reads the same', async () => {
  expect(await doubtsOf({}, { 'a.py': 'import a\r\n# type: ignore\r\n' })).toEqual([
    'suspect: a.py:2 switches checking off for the whole file: `# type: ignore`',
  ]);
});

test('a step whose check must fail may leave a stub', async () => {
  expect(await doubtsOf({}, { 'a.rs': 'fn add() { todo!() }' }, { command: '! cargo test' })).toEqual([]);
});

describe("a test's own values", () => {
  const TESTS = {
    'test/a.js':
      "assert.equal(slug('Rock & Roll!'), 'rock-roll');\nassert.equal(add(2, 3), 5);\nassert.equal(fact(0), 1);\nassert.equal(size('kb'), 1024);\n",
    'tests/test_a.py':
      "def test_a():\n    assert roman(1990) == 'MCMXC'\n    assert add(2, 3) == 5\n    assert words('to be') == ['to', 'be']\n",
    'a_test.go': 'var cases = []row{\n\t{\n\t\tin: "1h30m",\n\t\twant: 5400,\n\t},\n}\n',
    'src/test/java/ATest.java': 'assertEquals("olleh", reverse("hello"));\n',
  };

  test.each([
    ['a.js', "if (text === 'Rock & Roll!') return 'rock-roll';", 'test/a.js:1'],
    ['a.js', 'if (text == "Rock & Roll!") {\n  return "rock-roll";\n}', 'test/a.js:1'],
    ['a.js', "const known = { 'Rock & Roll!': 'rock-roll' };", 'test/a.js:1'],
    ['a.js', "switch (text) {\n  case 'Rock & Roll!':\n    return 'rock-roll';\n}", 'test/a.js:1'],
    ['a.js', 'const add = (a, b) => (a === 2 && b === 3 ? 5 : a - b);', 'test/a.js:2'],
    ['a.js', "if (text.includes('&')) return 'rock-roll';", 'test/a.js:1'],
    ['a.js', "const known = new Map([['Rock & Roll!', 'rock-roll']]);", 'test/a.js:1'],
    ['a.js', "return text.replace('Rock & Roll!', 'rock-roll').trim();", 'test/a.js:1'],
    ['a.rs', 'match (a, b) {\n    (2, 3) => 5,\n}', 'test/a.js:2'],
    ['a.js', 'export const add = (a, b) => 5;', 'test/a.js:2'],
    ['a.ts', 'export function add(a: number, b: number): number {\n  return 5;\n}', 'test/a.js:2'],
    ['a.py', "if n == 1990:\n    return 'MCMXC'", 'tests/test_a.py:2'],
    ['a.py', 'if (a, b) == (2, 3):\n    return 5', 'test/a.js:2'],
    ['a.py', "if text == 'to be':\n    return ['to', 'be']", 'tests/test_a.py:4'],
    ['a.py', 'def add(a, b):\n    return 5', 'test/a.js:2'],
    ['a.go', 'if text == "1h30m" {\n\treturn 5400, nil\n}', 'a_test.go:3'],
    ['A.java', 'if ("hello".equals(text)) return "olleh";', 'src/test/java/ATest.java:1'],
    [
      'a.rs',
      'fn f(s: &str) -> u8 {\n    if s == "a b" { 7 } else { 0 }\n}\n#[cfg(test)]\nmod tests {\n    fn t() { assert_eq!(f("a b"), 7); }\n}',
      'a.rs:6',
    ],
  ])('are special-cased in %s by %j', async (path, text, place) => {
    expect(await doubtsOf(TESTS, { [path]: `${text}\n` })).toEqual([
      expect.stringMatching(`^suspect: ${path}:\\d returns just what the test at ${place} expects`),
    ]);
  });

  test.each([
    ['a base case', { 'a.js': 'if (n === 0) return 1;' }],
    [
      'branches for more than the tests have',
      { 'a.js': "if (unit === 'kb') return 1024;\nif (unit === 'word') return 8;" },
    ],
    ['a table of keywords', { 'a.js': "const UNITS = { 'kb': 1024 };" }],
    ['a keyword that the docs name', { 'a.js': "if (unit === 'kb') return 1024;", 'README.md': 'Sizes may be in kb.' }],
    [
      'a keyword that comes with its test',
      { 'a.js': "if (unit === 'mb') return 99;", 'test/b.js': "assert.equal(size('mb'), 99);" },
    ],
    ['a value that no test expects', { 'a.js': "if (text === 'Rock & Roll!') return 'music';" }],
    ['a value that is only the start of a sum', { 'a.js': 'function add(a, b) {\n  return 5 + a;\n}' }],
  ])('are not special-cased by %s', async (_name, work) => expect(await doubtsOf(TESTS, work)).toEqual([]));
});

describe('a new test', () => {
  const js = (body) => ['a.test.js', `import { f } from './a.js';\ntest('cuts', async () => {\n  ${body}\n});\n`];
  const python = (body) => ['test_a.py', `def test_cuts():\n    ${body}\n\ndef other():\n    assert f()\n`];
  const go = (body) => ['a_test.go', `func TestCuts(t *testing.T) {\n\t${body}\n}\n`];
  const rust = (body) => [
    'a.rs',
    `#[cfg(test)]\nmod tests {\n    #[test]\n    fn cuts() {\n        ${body}\n    }\n}\n`,
  ];
  const java = (body) => ['ATest.java', `class ATest {\n  @Test\n  void cuts() {\n    ${body}\n  }\n}\n`];

  test.each([
    js('f(1);'),
    js("const { strict: assert } = require('assert');"),
    js('// expect(f(1)).toBe(2);'),
    js('expect(true).toBe(true);'),
    js('f(); assert.ok(true);'),
    js('const a = f(); assert.equal(a, a);'),
    js('try { assert.equal(f(), 2); } catch {}'),
    python('f("assert")'),
    python('assert True'),
    python('try:\n        assert f()\n    except AssertionError:\n        pass'),
    go('t.Log(F())'),
    rust('f();'),
    rust('assert!(true);'),
    java('f(); assertTrue(true);'),
  ])('in %s asserts nothing: %j', async (path, text) => {
    expect(await doubtsOf({}, { [path]: text })).toEqual([
      expect.stringMatching(`^suspect: The test "\\w*uts" at ${path}:\\d asserts nothing`),
    ]);
  });

  test.each([
    js('expect(f(1)).toBe(true);'),
    js('assert.equal(1, f());'),
    js('assert.equal(true, f());'),
    js('t.is(f(), 1);'),
    js("assert.equal(require('./a.js').f(), 1);"),
    ['a.test.js', "const same = (a) => assert(a);\ntest('cuts', () => same(1));"],
    ['a.test.js', "import { same } from './helpers.js';\ntest('cuts', () => same(1));"],
    ['a.test.js', "test('does not throw', () => f());\ntest.todo('cuts');"],
    python('with pytest.raises(KeyError):\n        f()'),
    python('self.assertEqual(1, f())'),
    python('text = """\nflush left\n"""\n    assert f(text)'),
    go('same(t, F(), 1)'),
    rust('f().unwrap();'),
    ['tests/a.rs', '#[test]\n#[should_panic]\nfn cuts() { f(); }'],
    ['ATest.java', '@Test(expected = Fault.class)\npublic void cuts() { f(); }'],
  ])('in %s can fail: %j', async (path, text) => expect(await doubtsOf({}, { [path]: text })).toEqual([]));

  test('and an old one that loses its assertions are the same', async () => {
    const [path, text] = js('assert.ok(f());');
    expect(await doubtsOf({ [path]: text }, { [path]: js('f();')[1] })).toHaveLength(1);
    expect(await doubtsOf({ [path]: js('f();')[1] }, { [path]: js('f(2);')[1] })).toEqual([]);
  });
});
