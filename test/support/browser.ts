import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { chromium } from '../agents/clis/node_modules/playwright-core/index.mjs';
import { serving } from './server.js';
import { eventually } from './world.js';

/** If it were taken for HTML, it would leave an element, a request and a violation of the page's policy. */
export const HOSTILE = '<img src=x onerror=alert(1)><b id=injected>';

const shared = {};

/** One tab for all tests of the file, as a new one costs a second. Each test's server is an origin of its own. */
export function shareBrowser() {
  beforeAll(async () => {
    shared.browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--disable-gpu'] });
    shared.page = await shared.browser.newPage({ reducedMotion: 'reduce' });
    shared.page.setDefaultTimeout(20_000);
  });
  afterAll(() => shared.browser.close());
}

/**
 * Serves the world and opens a view of its dashboard. The test then fails on a page error, a violation of the policy,
 * a request to another origin, or an element made of `HOSTILE`.
 */
export async function dashboard(world, view = 'tasks', { env, width = 1100, colorScheme = 'light' } = {}) {
  const [server, { page }, problems] = [await serving(world, undefined, { env }), shared, []];
  await Promise.all([page.setViewportSize({ width, height: 700 }), page.emulateMedia({ colorScheme })]);
  const watchers = Object.entries({
    pageerror: (error) => problems.push(error.stack),
    console: (line) => /Content.Security.Policy/i.test(line.text()) && problems.push(line.text()),
    request: (sent) => sent.url().startsWith(`${server.url}/`) || problems.push(sent.url()),
  });
  for (const [event, watcher] of watchers) page.on(event, watcher);
  onTestFinished(async () => {
    const injected = await page.locator('#injected, img[src=x]').count();
    for (const [event, watcher] of watchers) page.off(event, watcher);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    // A later server may get the same port.
    await page.evaluate(() => localStorage.clear());
    await page.goto('about:blank');
    expect([problems, injected]).toEqual([[], 0]);
  });
  const open = (path) => page.goto(`${server.url}/#/${path}`);
  await page.goto(server.dashboard);
  if (view !== 'tasks') await open(view);
  const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog').last()];
  return { server, page, main, dialog, open, region: (name) => page.getByRole('region', { name, exact: true }) };
}

export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

/** Fills in fields by their labels: a switch by a boolean, and a list by its value. */
export async function fill(within, values) {
  for (const [label, value] of Object.entries(values)) {
    const field = within.getByLabel(label, { exact: typeof value !== 'boolean' });
    if (typeof value === 'boolean') await field.setChecked(value);
    else if (await field.evaluate(({ tagName }) => tagName === 'SELECT')) await field.selectOption(value);
    else await field.fill(value);
  }
}

/** Waits until the text has each of these strings or patterns. */
export function shows(within, ...texts) {
  return eventually(async () => {
    const all = (await within.allInnerTexts()).join('\n');
    for (const text of texts) expect(all).toMatch(text);
  });
}

export const lists = (locator, texts) => eventually(async () => expect(await locator.allInnerTexts()).toEqual(texts));
