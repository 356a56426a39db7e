// Fills a state folder with scripted agents, and takes pictures of the dashboard. Linux only; bundle first.
// With no argument it renews docs/dashboard.png. With a folder it puts every view there, wide and narrow, light and dark.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '../test/agents/clis/node_modules/playwright-core/index.mjs';

const inRepository = (path) => join(import.meta.dirname, `../${path}`);
const [BUNDLE, STAND_IN] = ['dist/subagent-cli.cjs', 'test/support/stand-in.cjs'].map(inRepository);
const [ROOT, MINUTE, HANG] = ['/tmp/demo', 60_000, { until: 'never' }];
const env = { PATH: `${ROOT}/bin:/usr/bin:/bin`, HOME: ROOT, SUBAGENT_HOME: `${ROOT}/state` };
const DIALOGS = Object.entries({ tasks: 'Run a task', board: 'Edit', hooks: 'Edit' });
const CONFIG = `agents:
  codex: { price: { input: 1.25, output: 10 } }
board:
  developer: { agent: claude, source: { folder: tasks }, every: 10m, max_per_round: 2, paused: true }
  nightly: { agent: codex, prompt: Audit the dependencies, cron: "0 3 * * *" }
hooks:
  - { on: [failed, held], telegram: { token: "123:example", chat_id: 42, api_url: "http://127.0.0.1:9" } }
  - { on: completed, agent: codex, run: "true" }
`;

function write(path, content, mode) {
  fs.mkdirSync(dirname(join(ROOT, path)), { recursive: true });
  fs.writeFileSync(join(ROOT, path), typeof content === 'string' ? content : JSON.stringify(content), { mode });
}

function cli(project, ...args) {
  try {
    return JSON.parse(execFileSync(process.execPath, [BUNDLE, ...args], { cwd: join(ROOT, project), env }));
  } catch (error) {
    if (error.status === 2) throw new Error(String(error.stdout));
    return JSON.parse(error.stdout);
  }
}

/** The stand-in finds its script by the prompt's first word. */
function scripted(prompt, ...starts) {
  write(`scripts/${/\w+/.exec(prompt)[0]}.script`, starts);
  return prompt;
}

const run = (project, options, ...script) => cli(project, 'run', ...options.split(' '), '--', scripted(...script));
const tool = (name, input) => ({
  line: { type: 'assistant', message: { content: [{ type: 'tool_use', id: name, name, input }] } },
});
const usageOf = (cost) => ({ input_tokens: Math.round(cost * 310_000), output_tokens: Math.round(cost * 42_000) });
const byClaude = (result, cost) => [
  { say: result },
  { line: { type: 'result', subtype: 'success', result, total_cost_usd: cost, usage: usageOf(cost) } },
];
const byCodex = (result, cost) => [{ say: result }, { line: { type: 'turn.completed', usage: usageOf(cost) } }];

const recordOf = (key) => `${env.SUBAGENT_HOME}/tasks/${key}/task.json`;

/** Moves a task's times back, and its start by `longer` more. */
function backdate(key, ago, longer = 0) {
  const file = recordOf(key);
  const shift = (name, value) => {
    if (name === 'duration_ms') return value + longer;
    return /_at$/.test(name) ? value - ago - (/created|started/.test(name) ? longer : 0) : value;
  };
  fs.writeFileSync(file, JSON.stringify(JSON.parse(fs.readFileSync(file, 'utf8'), shift)));
}

function seed() {
  write('state/config.yaml', CONFIG.replace(/hooks:.*/s, ''));
  for (const agent of ['claude', 'codex'])
    write(`bin/${agent}`, `#!/bin/sh\nexec "${process.execPath}" "${STAND_IN}" ${ROOT}/scripts ${agent} "$@"\n`, 0o755);
  write('bin/typecheck', '#!/bin/sh\necho "src/pay.ts:14: Property charge does not exist"; exit 1\n', 0o755);
  for (const project of ['shop', 'docs']) {
    write(`${project}/src/cart.ts`, 'export function total(items) {\n  return sum(items);\n}\n');
    const git = 'git init -q && git add . && git -c user.name=demo -c user.email=demo@example.com commit -qm start';
    execFileSync('sh', ['-c', git], { cwd: join(ROOT, project), env });
  }
  for (let day = 12; day > 0; day--) {
    const [isClaude, cost] = [day % 3 > 0, 0.4 + ((day * 7) % 5) / 4];
    write('pages', ['setup', 'billing', 'search', 'orders'].slice(0, 1 + ((day * 5) % 4)).join('\n'));
    const steps = day % 5 === 0 ? [{ exit: 1 }] : (isClaude ? byClaude : byCodex)('Done.', cost);
    const options = `--agent ${isClaude ? 'claude --model sonnet' : 'codex'} --access read --each-line ../pages`;
    for (const { task_id } of run('docs', options, 'Proofread the page on {item}', steps).tasks)
      backdate(task_id, day * 1440 * MINUTE, (2 + day) * 17_000);
  }
  const mend = {
    write: [
      'src/cart.ts',
      'export function total(items) {\n  const cents = sum(items.map(inCents));\n  return cents / 100;\n}\n',
    ],
  };
  const answer = 'The total was summed in floating point. It now adds whole cents.\n\nAll 48 tests pass.';
  const done = run('shop', '--worktree --verify true', 'Fix the rounding of cart totals', [
    { say: 'First I read the cart.' },
    tool('Read', { file_path: 'src/cart.ts' }),
    mend,
    ...byClaude(answer, 0.84),
  ]);
  const failed = run(
    'shop',
    '--agent codex --worktree --verify typecheck --retries 0',
    'Upgrade the payment SDK to version 9',
    [mend, ...byCodex('Upgraded.', 1.9)],
  );
  backdate(done.task_id, 12 * MINUTE, 222_000);
  backdate(failed.task_id, 31 * MINUTE, 527_000);
  const team = run(
    'docs',
    '--agent claude --team codex --access read --task-id guide',
    'Rewrite the install guide',
    byClaude('@codex Check each link in the guide', 0.3),
    byClaude('The guide is rewritten, and its two dead links are mended.', 0.7),
  );
  run('docs', '--bg --access read', 'Translate the help centre into German', [
    tool('Read', { file_path: 'help/returns.md' }),
    HANG,
  ]);
  const held = run('shop', '--bg --approval --agent codex', 'Drop the legacy coupon tables', [HANG]);
  const tasks = [
    { id: 'schema', agent: 'codex', prompt: scripted('Design the orders schema', byCodex('Done.', 1.1)) },
    {
      id: 'api',
      after: ['schema'],
      prompt: scripted('Add the orders endpoint, with paging', [tool('Bash', { command: 'npm test -- orders' }), HANG]),
    },
    {
      id: 'ui',
      agent: 'codex',
      after: ['schema'],
      prompt: scripted('Build the orders page', [{ write: ['src/orders.tsx', ''] }, HANG]),
    },
    { id: 'qa', after: ['api', 'ui'], access: 'read', prompt: 'Check both features end to end' },
  ];
  write('plan.json', { tasks });
  const plan = cli('shop', 'run', '--bg', '--plan', '../plan.json', '--task-id', 'orders');
  for (const item of ['todo/gift-cards', 'todo/wish-list', 'todo/vat-ids', 'done/search-box', 'blocked/new-checkout'])
    write(`shop/tasks/${item}.md`, 'Plan it');
  const teamKey = JSON.parse(fs.readFileSync(recordOf(team.tasks.find(({ from }) => from).task_id))).group;
  return { task: done.task_id, failed: failed.task_id, held: held.task_id, plan: plan.group_id, team: teamKey };
}

/** The tasks at work have only just begun, so the page is told that they are older, and that one is silent. */
async function aged(route) {
  const response = await route.fetch();
  const older = (row, index) => {
    if (row.status === 'completed' && row.duration_ms < 5000) return { ...row, duration_ms: 96_000 + 7000 * index };
    if (row.status !== 'running') return row;
    const duration_ms = (index + 1) * 263_000;
    return {
      ...row,
      duration_ms,
      created_at: new Date(Date.now() - duration_ms).toISOString(),
      idle_ms: row.name === 'ui' ? 190_000 : 0,
    };
  };
  await route.fulfill({ response, json: (await response.json()).map(older) });
}

async function photograph(browser, { url, dashboard }, ids, folder) {
  const lists = ['tasks', 'board', 'usage', 'events', 'agents', 'personas', 'hooks'].map((view) => [view, view]);
  const views = [
    ...lists,
    ...Object.entries(ids).map(([name, id]) => [name, `task/${id}`]),
    ['diff', `task/${ids.task}?tab=diff`],
    ['attempts', `task/${ids.failed}?tab=attempts`],
  ];
  for (const width of folder ? [1280, 375] : [1280]) {
    const page = await browser.newPage({ viewport: { width, height: 892 } });
    const shoot = async (name) => {
      await sleep(500);
      if (!folder) return page.screenshot({ path: inRepository('docs/dashboard.png') });
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`) });
      }
    };
    await page.route(/api\/tasks\?/, aged);
    await page.goto(dashboard);
    await sleep(1000);
    for (const [name, path] of folder ? views : views.slice(0, 1))
      await page.goto(`${url}/#/${path}`).then(() => shoot(name));
    for (const [view, name] of folder ? DIALOGS : []) {
      await page.goto(`${url}/#/${view}`);
      await page.getByRole('button', { name }).first().click();
      await shoot(`${view}-dialog`);
      await page.keyboard.press('Escape');
    }
    if (folder) await page.goto(`${url}/#token=wrong`).then(() => shoot('token'));
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  }
}

// It fails if the folder is there, since it removes it afterwards.
fs.mkdirSync(ROOT);
let [server, browser] = [];
try {
  const ids = seed();
  await sleep(2500);
  write('state/config.yaml', CONFIG);
  server = spawn(process.execPath, [BUNDLE, 'serve', '--port', '0'], { cwd: `${ROOT}/shop`, env });
  const [address] = await once(server.stdout, 'data');
  browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
  await photograph(browser, JSON.parse(address), ids, process.argv[2]);
} finally {
  await browser?.close();
  server?.kill();
  write('state/config.yaml', '');
  for (const project of ['shop', 'docs']) cli(project, 'cancel', '--all');
  fs.rmSync(ROOT, { recursive: true, force: true, maxRetries: 5 });
}
