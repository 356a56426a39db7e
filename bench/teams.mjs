// What a team adds to its CLIs' own time. A hop is a message and its reply: two turns. Linux only.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const number = (usual) => ({ type: 'string', default: String(usual) });
const { values } = parseArgs({ options: { hops: number(30), files: number(50), runs: number(7) } });
const [hops, files, runs] = [values.hops, values.files, values.runs].map(Number);
const bundle = fileURLToPath(new URL('../dist/subagent-cli.cjs', import.meta.url));
const root = mkdtempSync(join(tmpdir(), 'subagent-bench-'));
const [cwd, agent, left] = ['work', 'claude', 'left'].map((name) => join(root, name));
const options = { cwd, env: { PATH: `${root}:/usr/bin:/bin`, HOME: root, SUBAGENT_HOME: root } };
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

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
  for (let file = 0; file < files; file++) writeFileSync(join(cwd, `f${file}.txt`), `line ${file}\n`);
  const commit = 'git -c user.name=a -c user.email=a@example.com commit -qm files';
  execFileSync('sh', ['-c', `git init -q && git add . && ${commit} && sleep 1 && git status -s`], options);
  measure(`Readers in ${files} files`, '--access', 'read');
  measure(`Writers in ${files} files`);
  measure(`Writers in a worktree of ${files} files`, '--worktree');
} finally {
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
