import { expect, test } from 'vitest';
import { isEnvFile, isPrivateEnvFile, isSecret } from '../../src/files/sensitive.ts';

test('secrets are told by name', () => {
  const secrets = ['.env', 'api/.env.local', 'prod.env', '.ENV', 'a.pem', '.ssh', '/u/.aws/config', 'id_ed25519'];
  const others = [
    '.env.example',
    '.env-example',
    '.env_sample',
    'example.env',
    'src/env.ts',
    'id_rsa.pub',
    'keys.ts',
    'docs/secrets.md',
    'a.keyboard',
  ];
  expect([...secrets, ...others].filter(isSecret)).toEqual(secrets);
});

test.each([
  [
    'stays out of commits',
    '.env api/.env.local .env-prod prod.env .dev.vars .dev.vars.staging examples/.env schema-registry.env default-db.env .env.sample-data .env.defaults.local .env.dist.prod .env_default',
    true,
    true,
  ],
  ['is masked, and may be committed', '.envrc .flaskenv .env.js', true, false],
  [
    'is no .env file',
    '.env.example .env.sample.local .env.example.production .env.schema.json sample.env .env.schema .env.defaults env.ts .environment',
    false,
    false,
  ],
])('what %s is told by name', (_kind, paths, isEnv, isPrivate) => {
  for (const path of paths.split(' '))
    expect([path, isEnvFile(path), isPrivateEnvFile(path)]).toEqual([path, isEnv, isPrivate]);
});
