// Records the real CLIs' raw output into test/recordings/. Run it with `npm run record [CLI [CASE]]`.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadDrivers, REAL_PATH } from '../test/support/drivers.mjs';

const root = join(import.meta.dirname, '..');
const PATIENCE_MS = 60_000;

async function record(argv, { point, tidy = (line) => line }, { serve, env: ownEnv, stopAfterMs, expect }) {
  const home = mkdtempSync('/var/tmp/subagent-record-');
  const cwd = join(home, 'project');
  const { url, stop } = await serve();
  const env = { HOME: home, PWD: cwd, PATH: REAL_PATH, ...point(url, home), ...ownEnv };
  execFileSync('git', ['init', '-q', cwd], { env });
  const version = /\d+\.\d+\.\d+/.exec(execFileSync(argv[0], ['--version'], { env }))[0];
  const child = spawn(argv[0], argv.slice(1), { cwd, env, detached: true });
  let wasStopped = false;
  // To its process group: some CLIs are a launcher and a worker.
  const timer = setTimeout(() => {
    wasStopped = process.kill(-child.pid, 'SIGTERM');
  }, stopAfterMs ?? PATIENCE_MS);
  child.stdin.on('error', () => {}).end('Do the task');
  const output = [child.stdout, child.stderr].map(async (stream) => Buffer.concat(await stream.toArray()).toString());
  const [code] = await once(child, 'close');
  clearTimeout(timer);
  const [stdout, stderr] = (await Promise.all(output)).map((text) =>
    text.replaceAll(home, '/home/user').split('\n').filter(Boolean).map(withoutInventory).map(tidy),
  );
  await stop();
  rmSync(home, { recursive: true, force: true });
  const never_exited = wasStopped && !stopAfterMs;
  return {
    cli: argv[0],
    cli_version: version,
    argv,
    exit_code: never_exited ? null : code,
    never_exited,
    expect,
    stdout,
    stderr,
  };
}

/** Claude Code's first event lists its tools, skills and plugins: kilobytes that no verdict depends on. */
function withoutInventory(line) {
  if (!line.includes('"subtype":"init"')) return line;
  return JSON.stringify(
    Object.fromEntries(Object.entries(JSON.parse(line)).filter(([, value]) => !Array.isArray(value))),
  );
}

const [onlyCli, onlyCase] = process.argv.slice(2);
const recordCli = async ([cli, driver]) => {
  const { argv, cases } = driver;
  mkdirSync(join(root, 'test', 'recordings', cli), { recursive: true });
  for (const [name, scene] of Object.entries(cases).filter(([name]) => name === (onlyCase ?? name))) {
    const recording = await record(argv(scene.args ?? []), driver, scene);
    writeFileSync(
      join(root, 'test', 'recordings', cli, `${name}.json`),
      `${JSON.stringify(recording, undefined, 1)}\n`,
    );
    console.log(cli, name, recording.never_exited ? 'never exited' : `exit ${recording.exit_code}`);
  }
};
const chosen = Object.entries(await loadDrivers()).filter(([cli]) => cli === (onlyCli ?? cli));
const recordNext = async () => {
  while (chosen.length > 0) await recordCli(chosen.shift());
};
// Two at a time: each CLI takes up to 650 MB.
await Promise.all([recordNext(), recordNext()]);
