# Two features, each reviewed by the other vendor. A failed test or a finding goes back to the author.
apply: true
defaults: { verify: npm test, retries: 2 }
tasks:
  - id: discounts
    agent: claude
    review: codex
    prompt: |
      Add src/discount.js with discounted(cents, percent), which rounds to whole cents and refuses a percent
      outside 0 to 100. Test it in test/discount.test.js.

  - id: shipping
    agent: codex
    review: claude
    prompt: |
      Add src/shipping.js with shipping(cents): 499 cents, and free from a total of 5000.
      Test it in test/shipping.test.js.
