import { expect, test } from 'vitest';
import { secretsInEnvText } from '../../src/config/env-files.ts';
import { secretValues, secretVariables, withheldNames } from '../../src/config/secret-variables.ts';

test.each(
  `PGPASSWORD MYSQL_PWD DB_PASS SECRET_KEY_BASE GITHUB_TOKEN GH_PAT STRIPE_KEY API_KEYS API_KEY_2 SSHPASS REDISCLI_AUTH
  npm_config__authToken AWS_SECRET_ACCESS_KEY TF_VAR_db_password clientSecret BW_SESSION SLACK_WEBHOOK_URL GPG_PASSPHRASE
  RAILS_MASTER_KEY DOCKER_AUTH_CONFIG CI_JOB_JWT`.split(/\s+/),
)('%s is a secret by its name', (name) => {
  expect(secretVariables({ [name]: 'made-up' })).toEqual([[name, 'made-up']]);
});

test.each(
  `PWD OLDPWD PATH SSH_AUTH_SOCK GIT_ASKPASS GIT_AUTHOR_NAME XAUTHORITY TOKENIZERS_PARALLELISM MAX_TOKENS GIT_CONFIG_KEY_0
  KEYBOARD_LAYOUT XDG_SESSION_TYPE STRIPE_PUBLISHABLE_KEY AUTH_URL PASSWORD_STORE_DIR SORT_KEY PYTHON_KEYRING_BACKEND
  DATABASE_DSN`.split(/\s+/),
)('%s is none', (name) => {
  expect(secretVariables({ [name]: 'made-up' })).toEqual([]);
});

test.each([
  ['postgres://app:hunter22@db.invalid/shop', ['hunter22']],
  ['redis://:hun@ter22@db.invalid', ['hun@ter22']],
  ['app:hunter22@tcp(db.invalid)/shop', ['hunter22']],
  ['Server=db.invalid;Password=hunter22;', ['hunter22']],
  ['-Xmx1g -Dhttp.proxyPassword=hunter22', ['hunter22']],
  ['AUTHORIZATION: basic aHVudGVyMjI=', ['aHVudGVyMjI=']],
  [`ghp_${'a1'.repeat(18)}`, [`ghp_${'a1'.repeat(18)}`]],
  ['postgres://app@db.invalid:5432/shop', []],
  ['https://example.com:8080/@scope/name', []],
])('under any name, %s holds %j', (value, secrets) => {
  expect(secretValues({ ANY: value })).toEqual(secrets);
});

test('a switch and a path are no secrets', () => {
  expect(secretVariables({ USE_AUTH: 'true', API_KEY: '', SSL_KEY: process.execPath })).toEqual([]);
});

test('commands.env lets a variable through', () => {
  const env = { B_TOKEN: 'made-up', A_TOKEN: 'made-up', NPM_TOKEN: 'made-up', HTTPS_PROXY: 'http://a:b@proxy.invalid' };
  expect(withheldNames({ env, settings: { 'commands.env': ['NPM_TOKEN'] } })).toEqual(['A_TOKEN', 'B_TOKEN']);
});

test('a .env file is read as people write it', () => {
  const lines = [
    '\uFEFFA_KEY=first # a note',
    'export B_TOKEN = "second one"',
    "# C_SECRET='third'",
    'A_KEY=four#th',
    'D_KEY=${A_KEY}',
    'E_KEY=',
    'COLOUR=turquoise',
  ];
  expect(secretsInEnvText(lines.join('\r\n'))).toEqual(['first', 'second one', 'third', 'four#th']);
});
