# Three agents write tests at once, each in a worktree. Their work lands only if all of it passes together.
apply: true
defaults: { persona: tester, verify: npm test }
tasks:
  - { id: cart-tests, agent: claude, prompt: Write test/cart.test.js for src/cart.js }
  - { id: money-tests, agent: codex, prompt: Write test/money.test.js for src/money.js }
  - { id: stock-tests, agent: codex, prompt: Write test/stock.test.js for src/stock.js }
