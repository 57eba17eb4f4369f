import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../cart.js';

await test('an empty cart is free', () => assert.equal(total([]), 0));

await test('prices add up', () => assert.equal(total([{ price: 250 }, { price: 199 }]), 449));
