import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['scripts/pictures/record.ts'], testTimeout: 120_000 } });
