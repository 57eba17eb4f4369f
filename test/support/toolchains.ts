// Small projects of the kinds that people have, each installed and built with its real tool. In each, one function adds.
import { homedir } from 'node:os';
import { join } from 'node:path';

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

const workspace = (version: string) => ({
  '.gitignore': 'node_modules\ndist\n',
  'packages/sums/package.json': json({ name: 'sums', version: '1.0.0', main: 'dist/add.js' }),
  'packages/sums/src/add.js': 'exports.add = (a, b) => a - b;\n',
  'packages/app/package.json': json({ name: 'app', version: '1.0.0', dependencies: { sums: version } }),
  'packages/app/test/add.test.js': "require('assert').equal(require('sums').add(2, 3), 5);\n",
});
const scripts = {
  build: 'mkdir -p packages/sums/dist && cp packages/sums/src/* packages/sums/dist',
  test: 'npm run -s build && node packages/app/test/add.test.js',
};

const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

/** `source` has `a - b` where it should add. `install` is what its user has run once, and `test` what they test with. */
export const TOOLCHAINS = {
  npm: {
    program: 'npm',
    files: { ...workspace('*'), 'package.json': json({ private: true, workspaces: ['packages/*'], scripts }) },
    source: 'packages/sums/src/add.js',
    install: 'npm install --offline --no-audit',
    test: 'npm test',
  },
  pnpm: {
    program: 'pnpm',
    files: {
      ...workspace('workspace:*'),
      'package.json': json({ private: true, scripts }),
      'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
    },
    source: 'packages/sums/src/add.js',
    install: 'pnpm install --offline',
    test: 'pnpm test',
  },
  python: {
    program: 'python3',
    files: {
      '.gitignore': '.venv\n*.egg-info\n__pycache__\n',
      'pyproject.toml': '[project]\nname = "sums"\nversion = "1"\n',
      'src/sums/__init__.py': 'def add(a, b):\n    return a - b\n',
      'tests/test_add.py':
        'import unittest\nfrom sums import add\n\nclass Add(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n',
    },
    source: 'src/sums/__init__.py',
    install:
      '/usr/bin/python3 -m venv --system-site-packages --without-pip .venv && .venv/bin/python -m pip install -q --no-index --no-build-isolation -e .',
    test: '.venv/bin/python -m unittest discover tests',
  },
  cargo: {
    program: 'cargo',
    files: {
      '.gitignore': 'target\n',
      'Cargo.toml':
        '[package]\nname = "sums"\nversion = "1.0.0"\nedition = "2021"\n\n[lib]\ndoctest = false\ntest = false\n\n[dependencies]\nzero = { path = "zero" }\n',
      'zero/Cargo.toml': '[package]\nname = "zero"\nversion = "1.0.0"\nedition = "2021"\n',
      'zero/src/lib.rs': 'pub const ZERO: i32 = 0;\n',
      'src/lib.rs': 'pub fn add(a: i32, b: i32) -> i32 {\n    zero::ZERO + a - b\n}\n',
      'tests/add.rs': '#[test]\nfn adds() {\n    assert_eq!(sums::add(2, 3), 5);\n}\n',
    },
    source: 'src/lib.rs',
    install: 'cargo generate-lockfile --offline',
    test: 'cargo test',
    env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') },
  },
  go: {
    program: 'go',
    files: {
      'go.mod': 'module sums\n\ngo 1.19\n',
      'add.go': 'package sums\n\nfunc Add(a, b int) int { return a - b }\n',
      'add_test.go':
        'package sums\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n',
    },
    source: 'add.go',
    install: 'true',
    test: 'go test ./...',
  },
  maven: {
    program: 'mvn',
    files: {
      '.gitignore': 'target\n',
      // Debian's packages fill this repository.
      '.mvn/maven.config': '-o -q -Dmaven.repo.local=/usr/share/maven-repo\n',
      '.mvn/jvm.config': '-XX:TieredStopAtLevel=1 -Xshare:auto\n',
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>sums</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target><forkCount>0</forkCount></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency></dependencies>
<build><plugins>${plugin('compiler', '3.10.1')}${plugin('resources', '3.3.0')}${plugin('surefire', '2.22.3')}</plugins></build></project>\n`,
      'src/main/java/Sums.java': 'class Sums { static int add(int a, int b) { return a - b; } }\n',
      'src/test/java/SumsTest.java':
        'public class SumsTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(5, Sums.add(2, 3)); } }\n',
    },
    source: 'src/main/java/Sums.java',
    install: 'true',
    test: 'mvn test',
  },
};
