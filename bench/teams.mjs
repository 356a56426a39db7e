// What a team adds to its CLIs' own time. A hop is a message and its reply: two turns. Linux only.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, makeRepository, median, newRoot, settings } from './support.mjs';

const { hops, files, runs } = settings({ hops: 30, files: 50, runs: 7 });
const root = newRoot();
const [cwd, agent, left] = ['work', 'claude', 'left'].map((name) => join(root, name));
const options = { cwd, env: { PATH: `${root}:/usr/bin:/bin`, HOME: root, SUBAGENT_HOME: root } };

const AGENT = `#!/bin/sh
answer=Done; read -r left <${left}
if [ -z "$IS_MEMBER" ] && [ "$left" -gt 0 ]; then answer='@member go'; echo $((left - 1)) >${left}; fi
echo '{"type":"system","subtype":"init","session_id":"s'$IS_MEMBER'"}'
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"'"$answer"'"}]}}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"'"$answer"'"}'
`;

function time(count, program, ...args) {
  writeFileSync(left, `${count}\n`);
  const start = performance.now();
  const { status, stdout } = spawnSync(program, args, options);
  if (status !== 0) throw new Error(`Exit ${status}: ${stdout}`);
  return performance.now() - start;
}

function measure(label, ...flags) {
  const team = ['claude', 'run', '--team', 'member', '--max-hops', String(hops), ...flags, '--', 'Go'];
  const added = Array.from({ length: runs }, () => {
    const [none, all] = [0, hops].map((count) => time(count, process.execPath, bundle, ...team));
    const own = time(hops, 'sh', '-c', `for n in $(seq ${2 * hops}); do ${agent}; done`);
    return (all - none - own) / hops;
  });
  console.log(`${label}: ${median(added).toFixed(1)} ms a hop`);
}

try {
  mkdirSync(cwd);
  writeFileSync(agent, AGENT, { mode: 0o755 });
  writeFileSync(join(root, 'config.yaml'), 'agents:\n  member: { extends: claude, env: { IS_MEMBER: "1" } }\n');
  measure('Outside git');
  makeRepository(options, files);
  measure(`Readers in ${files} files`, '--access', 'read');
  measure(`Writers in ${files} files`);
  measure(`Writers in a worktree of ${files} files`, '--worktree');
} finally {
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
