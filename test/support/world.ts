import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { BUILT_INS } from '../../src/adapters/registry.js';
import { findExecutable } from '../../src/os/executable.js';
import { RUNTIME } from './runtimes.js';

export const BUNDLE = join(import.meta.dirname, '../../dist/subagent-cli.cjs');
const STAND_IN = join(import.meta.dirname, 'stand-in.cjs');

/** Steps for the stand-in: wait for ever, and say that a point has been reached. */
export const HANG = { until: 'never' };
export const UP = { mark: 'up' };

export const writes = (files, answer = 'Done') => [...Object.entries(files).map((write) => ({ write })), { answer }];
export const verdict = (said, ...findings) => [{ answer: JSON.stringify({ verdict: said, findings }) }];
export const LOGGED_OUT = [
  {
    line: {
      type: 'assistant',
      error: 'authentication_failed',
      message: { content: [{ type: 'text', text: 'Please log in' }] },
    },
  },
  { line: { type: 'result', subtype: 'success', is_error: true, api_error_status: 401, result: 'Please log in' } },
  { exit: 1 },
];
export const statuses = ({ tasks }) => Object.fromEntries(tasks.map(({ task_id, status }) => [task_id, status]));

export const wordsOf = (line) => [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, a, b]) => a ?? b ?? word);

export const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 25 });

/** A state folder, a workspace and a PATH of one test's own, with spaces and an accent in their paths. */
export class World {
  env;
  cwd;
  home;
  root;

  constructor(parent = tmpdir()) {
    this.root = fs.realpathSync.native(fs.mkdtempSync(join(parent, 'subagent é ')));
    [this.cwd, this.home] = [this.folder('work'), this.path('state')];
    const { SystemRoot, ComSpec, PATHEXT, SUBAGENT_PROCESS_TABLE } = process.env;
    this.env = {
      HOME: this.folder('home'),
      SUBAGENT_HOME: this.home,
      SystemRoot,
      ComSpec,
      PATHEXT,
      SUBAGENT_PROCESS_TABLE,
    };
    // The user's own PATH may hold real CLIs.
    const [git, bin, isWindows] = [
      findExecutable('git', process.env),
      this.folder('bin'),
      process.platform === 'win32',
    ];
    if (!isWindows) fs.symlinkSync(git, join(bin, 'git'));
    this.env.PATH = [bin, ...(isWindows ? [dirname(git), `${SystemRoot}\\System32`] : ['/usr/bin', '/bin'])].join(
      delimiter,
    );
    onTestFinished(async () => {
      await this.cli('cancel', '--all');
      await eventually(() => fs.rmSync(this.root, { recursive: true, force: true }));
    });
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  folder(...parts) {
    fs.mkdirSync(this.path(...parts), { recursive: true });
    return this.path(...parts);
  }

  /** Writes a file, relative to the workspace. */
  write(name, content) {
    const path = join(this.cwd, name);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(
      path,
      typeof content === 'string' || content instanceof Buffer ? content : JSON.stringify(content),
    );
    return path;
  }

  read(name, folder = this.cwd) {
    return fs.existsSync(join(folder, name)) ? fs.readFileSync(join(folder, name), 'utf8') : undefined;
  }

  /** Runs a plan that is given as data. */
  plan(plan, ...options) {
    return this.cli('run', '--plan', this.write('../plan.json', plan), ...options);
  }

  /** Runs a reply's `action`, which may be several commands joined by `&&`, and returns the last one's outcome. */
  async follow(action) {
    let outcome = {};
    for (const command of action.split(' && ')) {
      const [program, ...args] = wordsOf(command);
      expect(program).toBe('subagent-cli');
      outcome = await this.cli(...args);
      if (outcome.code !== 0) break;
    }
    return outcome;
  }

  configure(text) {
    return this.write('../state/config.yaml', text);
  }

  git(...args) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'protocol.file.allow=always'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.cwd,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  /** Makes the workspace a repository with these files committed. */
  repository(files = {}) {
    this.git('init', '-q');
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    this.git('add', '-A');
    this.git('commit', '-qm', 'start', '--allow-empty');
    return this;
  }

  /** Starts the bundle. */
  start(args, { via = [], bundle = BUNDLE, ...options } = {}) {
    return this.spawn([...via, ...RUNTIME, bundle, ...args], options);
  }

  /** Its stdin is an open, silent pipe unless there is `input`. */
  spawn([program, ...rest], { env = {}, cwd = this.cwd, input, detached = false } = {}) {
    const child = spawn(program, rest, { cwd, env: { ...this.env, ...env }, detached });
    if (input !== undefined) child.stdin.on('error', () => {}).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  /** What another program prints. It must succeed. */
  async output(command, options) {
    const { code, stdout, stderr } = await this.spawn(command, { input: '', ...options }).done;
    expect(code, `${command.join(' ')}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  /** Runs a command, and holds it to the rule for all replies: one line of JSON, no null, and nothing on stderr. */
  async call(args, options = {}) {
    const { code, stdout, stderr } = await this.start(args, options).done;
    expect(stderr).toBe('');
    expect(stdout).toMatch(/^[^\n]+\n$/);
    const json = JSON.parse(stdout, (key, value) => (value === null ? expect.fail(`${key} is null`) : value));
    return { code, json, stdout };
  }

  cli(...args) {
    return this.call(args);
  }

  async json(...args) {
    return (await this.call(args)).json;
  }

  /** The only task of a `wait`. */
  async outcome(id) {
    return (await this.json('wait', id)).tasks[0];
  }

  async events(...args) {
    const { stdout } = await this.start(['logs', ...args]).done;
    return parseLines(stdout);
  }

  /** Every file of the state folder, by relative path. */
  stateFiles() {
    try {
      const names = fs.existsSync(this.home) ? fs.readdirSync(this.home, { recursive: true }) : [];
      const files = names.filter((name) => fs.statSync(join(this.home, name), { throwIfNoEntry: false })?.isFile());
      return Object.fromEntries(
        files.map((name) => [name.replaceAll('\\', '/'), fs.readFileSync(join(this.home, name), 'utf8')]),
      );
    } catch (error) {
      // A supervisor clears up after the reply, so a file or folder may go while it is read.
      if (error.code === 'ENOENT') return this.stateFiles();
      throw error;
    }
  }

  heldSlots() {
    return Object.keys(this.stateFiles()).filter((name) => name.startsWith('slots/'));
  }
}

/** A world whose CLIs are the scripted stand-in. */
export class StandInWorld extends World {
  constructor(agents = BUILT_INS) {
    super();
    this.folder('scripts');
    for (const agent of agents) {
      const command = `"${process.execPath}" "${STAND_IN}"`;
      if (process.platform === 'win32')
        fs.writeFileSync(this.path('bin', `${agent}.cmd`), `@${command} "%~dp0..\\scripts" ${agent} %*\r\n`);
      else
        fs.writeFileSync(
          this.path('bin', agent),
          `#!/bin/sh\nexec ${command} "${this.path('scripts')}" ${agent} "$@"\n`,
          { mode: 0o755 },
        );
    }
  }

  /** One list of steps per start of the agent. Returns the prompt that selects the script. */
  script(name, ...starts) {
    fs.writeFileSync(this.path('scripts', `${name}.script`), JSON.stringify(starts));
    return name;
  }

  /** Runs a script in the foreground, as the task of that name. */
  run(name, steps, ...options) {
    return this.cli('run', '--task-id', name, ...options, '--', this.script(name, steps));
  }

  /** Starts a script in the background, and returns once the agent has done `steps` and waits for `go(name)`. */
  async begin(name, steps = [], rest = [{ answer: name }], ...options) {
    this.script(name, [...steps, { mark: `${name}-up` }, { until: `${name}-go` }, ...rest], [{ answer: 'resumed' }]);
    const reply = await this.json('run', '--bg', '--task-id', name, ...options, '--', name);
    await this.reached(`${name}-up`);
    return reply;
  }

  go(name) {
    fs.writeFileSync(this.path('scripts', `${name}-go`), '');
  }

  reached(mark) {
    return eventually(() => expect(fs.existsSync(this.path('scripts', mark))).toBe(true));
  }

  starts(name) {
    const file = this.path('scripts', `${name}.starts`);
    return fs.existsSync(file) ? parseLines(fs.readFileSync(file, 'utf8')) : [];
  }

  /** The most agents that ever ran at once. */
  peak() {
    let running = 0;
    const counts = parseLines(fs.readFileSync(this.path('scripts', 'timeline'), 'utf8')).map((step) => {
      running += step;
      return running;
    });
    return Math.max(...counts);
  }
}

export function parseLines(text) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function expectRefusal({ code, json }, error, detail) {
  expect(json).toEqual({ error, detail: expect.stringMatching(detail), action: expect.stringMatching(/\w/) });
  expect(code).toBe(2);
}
