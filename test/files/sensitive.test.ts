import { expect, test } from 'vitest';
import { isSecret } from '../../src/files/sensitive.ts';

test('secrets are told by name', () => {
  const secrets = ['.env', 'api/.env.local', 'prod.env', '.ENV', 'a.pem', '.ssh', '/u/.aws/config', 'id_ed25519'];
  const others = [
    '.env.example',
    'example.env',
    'src/env.ts',
    'id_rsa.pub',
    'keys.ts',
    'docs/secrets.md',
    'a.keyboard',
  ];
  expect([...secrets, ...others].filter(isSecret)).toEqual(secrets);
});
