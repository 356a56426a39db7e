// Stands in for any CLI, and speaks as `claude` or `codex` by itself. STAND_IN_SCRIPT, or else the prompt's first word, names a script that the test has written: one list of
// steps per start. A resumed session has that name as its id. Any other prompt is answered with "Hello".
const { spawn, execSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const [folder, agent, ...args] = process.argv.slice(2);
const print = (event) => fs.writeFileSync(1, `${typeof event === 'string' ? event : JSON.stringify(event)}\n`);
const record = (name, entry) => fs.appendFileSync(path.join(folder, name), `${JSON.stringify(entry)}\n`);
let callCount = 0;

const dialects = {
  claude: {
    start: (id) => [{ type: 'system', subtype: 'init', session_id: id }],
    say: (text) => [{ type: 'assistant', message: { content: [{ type: 'text', text }] } }],
    call: (id, input) => [
      {
        type: 'assistant',
        message: { content: [{ type: 'tool_use', id, name: input.command ? 'Bash' : 'Write', input }] },
      },
      { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content: 'ok' }] } },
    ],
    end: (result, starts) => [
      {
        type: 'result',
        subtype: 'success',
        is_error: false,
        result,
        total_cost_usd: 0.0006 * starts,
        usage: { input_tokens: 100, output_tokens: 10 },
      },
    ],
  },
  codex: {
    start: (id) => [{ type: 'thread.started', thread_id: id }],
    say: (text) => [{ type: 'item.completed', item: { type: 'agent_message', text } }],
    call: (id, { command, file_path }) => [
      {
        type: 'item.completed',
        item: {
          id,
          status: 'completed',
          ...(command
            ? { type: 'command_execution', command }
            : { type: 'file_change', changes: [{ path: file_path }] }),
        },
      },
    ],
    end: (_, starts) => [{ type: 'turn.completed', usage: { input_tokens: 100 * starts, output_tokens: 10 * starts } }],
  },
}[agent];

async function main() {
  if (args[0] === '--version') {
    record('version.starts', {});
    return print('9.9.9 (stand-in)');
  }
  const prompt = fs.readFileSync(0, 'utf8');
  const resumeAt = args.findIndex((arg) => arg === '--resume' || arg === 'resume');
  const first = process.env.STAND_IN_SCRIPT ?? /\w+/.exec(prompt.slice(0, 60))?.[0] ?? 'none';
  const name = resumeAt === -1 ? first : args[resumeAt + 1];
  record(`${name}.starts`, {
    pid: process.pid,
    ppid: process.ppid,
    args,
    prompt,
    cwd: process.cwd(),
    env: process.env,
  });
  record('timeline', 1);
  const starts =
    fs
      .readFileSync(path.join(folder, `${name}.starts`), 'utf8')
      .trim()
      .split('\n')
      .findLastIndex((line) => line.startsWith(`{"pid":${process.pid},`)) + 1;
  const file = path.join(folder, `${name}.script`);
  const script = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : [[{ answer: 'Hello' }]];
  const steps = script[Math.min(starts, script.length) - 1];
  const emit = (events) => events.forEach(print);
  const actions = {
    say: (text) => emit(dialects.say(text)),
    answer: (text) => emit([...dialects.say(text), ...dialects.end(text, starts)]),
    line: print,
    stderr: (text) => fs.writeFileSync(2, `${text}\n`),
    write: ([target, content]) => {
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, content);
      emit(dialects.call(`call${callCount++}`, { file_path: path.resolve(target) }));
    },
    shell: (command) => {
      execSync(command);
      emit(dialects.call(`call${callCount++}`, { command }));
    },
    /** Starts a program in a session of its own, as the real CLIs do. */
    detach: ([program, ...rest]) => spawn(program, rest, { detached: true, stdio: 'ignore' }).unref(),
    child: ([program, ...rest]) => spawn(program, rest, { stdio: 'ignore' }).unref(),
    sleep,
    mark: (mark) => fs.writeFileSync(path.join(folder, mark), ''),
    until: async (mark) => {
      // A test that failed has removed the folder.
      while (!fs.existsSync(path.join(folder, mark)) && fs.existsSync(folder)) await sleep(20);
    },
    ignoreTerm: () => process.on('SIGTERM', () => {}),
    exit: (code) => {
      process.exitCode = code;
    },
    silent: () => {},
  };
  if (!steps[0]?.silent) emit(dialects.start(name));
  for (const step of steps) for (const [action, value] of Object.entries(step)) await actions[action](value);
  record('timeline', -1);
}

main();
