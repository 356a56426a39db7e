import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';
import { formatCents } from '../src/money.js';

test('a receipt shows the total in dollars', () => {
  assert.equal(formatCents(total([{ price: 250, quantity: 3 }])), '$7.50');
});
