// The dashboard of a running server, in Chromium.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installPinned } from '../scripts/pinned.mjs';
import { median } from './support.mjs';

/** When the page first has the text: since its navigation began, and by the clock. */
function shown(page, text) {
  return page.evaluate(async (wanted) => {
    while (!document.body.textContent.includes(wanted)) await new Promise(requestAnimationFrame);
    return { sinceStart: performance.now(), at: Date.now() };
  }, text);
}

const spread = (times) => `${median(times).toFixed(0)} ms, at worst ${Math.max(...times).toFixed(0)} ms`;

/** `oldText` is in the latest tasks. `startTask` runs one with a prompt, and says when it was made. */
export async function measurePage(dashboard, oldText, startTask) {
  const { chromium } = createRequire(join(installPinned('test/agents/clis'), 'any.js'))('playwright-core');
  const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
  const [loads, lags] = [[], []];
  try {
    let page;
    for (let run = 0; run < 5; run++) {
      await page?.close();
      page = await browser.newPage();
      await page.goto(dashboard);
      loads.push((await shown(page, oldText)).sinceStart);
      await sleep(700);
    }
    for (let run = 0; run < 9; run++) {
      const [{ at }, madeAt] = await Promise.all([shown(page, `fresh-${run}`), startTask(`fresh-${run}`)]);
      lags.push(at - madeAt);
      await sleep(300);
    }
  } finally {
    await browser.close();
  }
  console.log(`The first screen: ${spread(loads)}. From a task's start to its row: ${spread(lags)}`);
}
