# An architect designs, two developers build from the design, and QA tests their merged work.
apply: true
tasks:
  - id: design
    agent: claude
    persona: architect
    prompt: |
      Design order history for this shop: src/orders.js keeps the orders, and src/orders-page.js renders them as HTML.
      Give the exact exports of both, so that two people can write them at the same time.

  - id: back-end
    after: [design]
    agent: codex
    verify: npm test
    prompt: |
      Write src/orders.js, and no other file, to this design:
      {result:design}

  - id: front-end
    after: [design]
    agent: claude
    verify: npm test
    prompt: |
      Write src/orders-page.js, and no other file, to this design:
      {result:design}

  - id: qa
    after: [back-end, front-end]
    agent: codex
    persona: tester
    verify: npm test
    prompt: |
      Write test/orders.test.js, which places orders and checks the page.
      The back end's author says: {result:back-end}
      The front end's author says: {result:front-end}
