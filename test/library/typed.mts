// Only compiled, against the installed package.
import {
  agents,
  apply,
  cancel,
  events,
  type RunOptions,
  result,
  run,
  SubagentError,
  send,
  status,
  wait,
} from 'subagent-cli';

const task = await run({ agent: 'claude', prompt: 'hi', access: 'read', maxTurns: 3, timeout: '5m', env: { A: 'b' } });
const id: string = task.task_id;
export const answers: (string | undefined)[] = [
  task.result,
  (await run({ agent: ['claude', 'codex'], prompt: 'hi', signal: AbortSignal.timeout(1) })).tasks[0]?.result,
  (await run({ each: 'src/*.js', prompt: 'hi', addDir: ['a'] })).group_id,
  (await run({ plan: [{ prompt: 'hi' }] })).group_id,
  (await send(id, 'More', { bg: true })).task_id,
  (await wait([id], { any: true, timeout: 90 })).cursor,
  (await result(id, { diff: true })).diff,
  (await status(id)).activity,
  (await status({ all: true }))[0]?.task_id,
  (await cancel({ all: true })).status,
  (await apply(id, { verify: 'npm test' })).changed_files?.[0],
  (await agents())[0]?.version,
];
for await (const event of events(id)) if (event.type === 'tool') answers.push(event.name);
for await (const line of events(id, { raw: true })) answers.push(line);
export const isMissing = (error: unknown): boolean =>
  error instanceof SubagentError && error.error === 'task_not_found';

const [usual, who]: [RunOptions, string] = [{ prompt: 'hi' }, 'claude,codex'];
answers.push((await run(usual)).status, (await run({ ...usual, agent: 'claude' })).task_id);
answers.push((await run({ prompt: 'hi', dryRun: true })).command?.[0], (await run({ prompt: 'hi' })).task_id.trim());

// @ts-expect-error: it may be a group's reply
(await run({ agent: who, prompt: 'hi' })).task_id.trim();
// @ts-expect-error: options are in camelCase
await run({ prompt: 'hi', max_turns: 3 });
// @ts-expect-error: no such level
await run({ prompt: 'hi', access: 'write' });
// @ts-expect-error: a group has no session of its own
answers.push((await run({ each: '*', prompt: 'hi' })).session_id);
answers.push((await run({ team: ['codex'], prompt: 'hi' })).result);
