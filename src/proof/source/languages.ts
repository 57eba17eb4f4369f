// As much of each language as it takes to find its tests and functions. Patterns are for `Source.shape`, in which
// comments and the insides of strings are blank.

export type LanguageName = 'js' | 'python' | 'go' | 'rust' | 'java';

export interface Language {
  name: LanguageName;
  files: RegExp;
  /** Finds each comment, as the group `comment`, and each string. */
  tokens: RegExp;
  /** The start of a test, with its attributes, and its `name`. */
  test: RegExp;
  /** How a test or function ends: with the call that holds it, with its braces, or with its indentation. */
  testEnds: 'call' | 'braces' | 'indentation';
  /** In a test's text: it never runs. A skip under a condition is the runner's to report. */
  skip: RegExp;
  /** Anything in a test that can make it fail on purpose. */
  assertion: RegExp;
  /** A line that brings in other code. */
  imports: RegExp;
}

const COMMENT = String.raw`(?<comment>//.*|/\*[^]*?\*/)`;
const quoted = (mark: string): string => String.raw`${mark}(?:[^${mark}\\\n]|\\[^])*${mark}`;
const tokens = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'g');
/** A slash starts a regular expression only where a value is due. */
const JS_REGEXP = String.raw`/(?<=(?:[=(,:!&|?[>]|return|^)\s*/)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;
const ASSERTS = 'assert|expect|should|verif|check|must|ensure|require[A-Z._]|fail|snapshot|compare|validate';
const asserts = (more: string): RegExp => new RegExp(`${ASSERTS}|${more}`, 'i');

const LANGUAGES: Language[] = [
  {
    name: 'js',
    files: /\.[cm]?[jt]sx?$/,
    tokens: tokens(COMMENT, quoted("'"), quoted('"'), String.raw`\x60(?:[^\x60\\]|\\[^])*\x60`, JS_REGEXP),
    test: /(?<![\w.$])(?:[xf]?it|x?test|specify)(?:\.(?:only|skip|todo|concurrent|serial|fails|failing))*\(\s*['"`](?<name> *)['"`]/dg,
    testEnds: 'call',
    skip: /^x|^[\w.]*\.(?:skip|todo|fails|failing)\b|^[^{]*\{[^{}]*\b(?:skip|todo): *(?:true|['"`])|^[^{]*\{\s*(?:return\s*[;\n]|(?:return )?\w+\.(?:skip|todo)\()/,
    assertion: asserts(
      String.raw`\bthrow|reject|\b(?:t|ctx|tap)\.(?!mock|after|before|diagnostic)\w|\bdone\b|\b(?:ok|equals?|\w+Equal|match|(?:get|find)(?:All)?By\w+|waitFor\w*|until)\(|\bexit\(`,
    ),
    imports: /^\s*(?:import\b|(?:[\w\s,:{}$]+= *)?require\()/,
  },
  {
    name: 'python',
    files: /\.pyi?$/,
    tokens: tokens('(?<comment>#.*)', '"""[^]*?"""', "'''[^]*?'''", quoted("'"), quoted('"')),
    test: /^(?:[ \t]*@.*\n(?:[ \t]*(?!def |async |class |@)\S.*\n|[ \t]*\n)*?)*?[ \t]*(?:async )?def (?<name>test\w*)\(/dgm,
    testEnds: 'indentation',
    skip: /^\s*@[\w.]*\b(?:skip|xfail|expectedFailure)\b(?!\(\s*[\w(]+(?![\w=]))|^\s*@[\w.]*skip[iI]f\(True|\bdef test\w*\(.*:\s*(?:return\s*$|(?:pytest\.skip|self\.skipTest)\()/m,
    assertion: asserts(String.raw`raise|warns|deprecated_call|\bbenchmark`),
    imports: /^\s*(?:from \S+ )?import\b/,
  },
  {
    name: 'go',
    files: /\.go$/,
    tokens: tokens(COMMENT, quoted("'"), quoted('"'), String.raw`\x60[^\x60]*\x60`),
    test: /^func (?:\([^)]*\) )?(?<name>Test(?!Main\()\w*)\(/dgm,
    testEnds: 'braces',
    skip: /^[^{]*\{\s*(?:\w+\.Skip(?:f|Now)?\(|return\s*\n)/,
    // A helper that is given `t` can fail the test.
    assertion: asserts(String.raw`\.(?:Error|Fatal|Equal|NoError)|panic\(|[(,]\s*(?:t|tb|tt)\s*[,)]|\bvar _ `),
    imports: /^import\b|^\s*(?:[\w.]+ )?" *"$/,
  },
  {
    name: 'rust',
    files: /\.rs$/,
    tokens: tokens(COMMENT, String.raw`r#"[^]*?"#`, String.raw`"(?:[^"\\]|\\[^])*"`, String.raw`'(?:[^'\\\n]|\\.)'`),
    test: /(?:#\[.*\]\s*)*?#\[(?:\w+::)?(?:test|rstest)\b.*?\]\s*(?:#\[.*\]\s*)*(?:pub )?(?:async )?fn (?<name>\w+)/dg,
    testEnds: 'braces',
    skip: /#\[ignore\b|#\[cfg\((?:any\(\)|false)\)\]|^[^{]*\{\s*return;/,
    assertion: asserts(
      String.raw`panic|unwrap|unreachable|\?[;.)]|\.success\(|let _\w*:|::<|\b(?!print|eprint|vec|format|dbg)\w+!`,
    ),
    imports: /^\s*use\b/,
  },
  {
    name: 'java',
    files: /\.java$/,
    tokens: tokens(COMMENT, '"""[^]*?"""', quoted("'"), quoted('"')),
    test: /(?:@(?:Disabled|Ignore)\b.*\s+)?@(?:Parameterized|Repeated)?Test\b[^;]{0,2000}?\bvoid (?<name>\w+)\(/dg,
    testEnds: 'braces',
    skip: /@(?:Disabled|Ignore)\b|\benabled *= *false|^[^{]*\{\s*(?:\w+\.)?assumeTrue\(false/,
    assertion: asserts(String.raw`\bthrow\b|\bthen\(`),
    imports: /^import\b/,
  },
];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));
