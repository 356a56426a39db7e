import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TELLING_RULES } from '../../src/adapters/classify.js';
import { adapterOf } from '../../src/adapters/registry.js';
import { recordings } from '../support/recordings.js';
import { replay } from '../support/replay.js';

const SEEDED = { seed: 20_270_102, numRuns: 1500 };

/** The same JSON with the value at position `target`, counted depth first, replaced. */
function mutate(line, target, value) {
  let position = 0;
  const walk = (node) => {
    if (position++ === target) return value;
    if (typeof node !== 'object' || node === null) return node;
    return Array.isArray(node)
      ? node.map(walk)
      : Object.fromEntries(Object.entries(node).map(([key, inner]) => [key, walk(inner)]));
  };
  return line.startsWith('{') ? JSON.stringify(walk(JSON.parse(line))) : line;
}

test('no line makes an adapter throw', () => {
  const lines = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.json()), { maxLength: 3 });
  fc.assert(
    fc.property(
      fc.constantFrom(...recordings),
      fc.nat(25),
      fc.jsonValue({ maxDepth: 2 }),
      lines,
      ({ cli, stdout }, target, value, noise) => {
        const mutated = stdout.flatMap((line) => [line.slice(0, target * 4), mutate(line, target, value)]);
        expect(['completed', 'failed']).toContain(replay(cli, [...noise, ...mutated], { stderr: noise }).phase);
      },
    ),
    SEEDED,
  );
});

/** A recorded tool call and answer, with the model's and the tool's words replaced, up to the CLI's final event. */
function talk(cli, text) {
  const { stdout } = recordings.find(({ name }) => name.startsWith(cli) && name.includes('tool-call'));
  const lines = stdout
    .slice(0, -1)
    .map((line) =>
      line.replace(/"(Let me look\.|Done\.|PONG|echo [^"]*|401 Unauthorized[^"]*)"/g, () => JSON.stringify(text)),
    );
  expect(lines.join()).toContain(JSON.stringify(text));
  return lines;
}

test('no text from the model or a tool changes a verdict', () => {
  const alarming = fc.constantFrom(
    ...TELLING_RULES.map(({ sample }) => sample),
    ...recordings.flatMap(({ stdout }) => stdout),
  );
  fc.assert(
    fc.property(fc.constantFrom(...recordings), alarming, ({ cli, stdout, stderr }, text) => {
      const [plain, tricky] = ['Hello', text].map((said) => replay(cli, [...talk(cli, said), ...stdout], { stderr }));
      expect([tricky.phase, tricky.failure?.cause]).toEqual([plain.phase, plain.failure?.cause]);
    }),
    SEEDED,
  );
});

test.each([
  [
    'claude',
    '-w -pw --worktree=a --agents --debug-file=a --bg --cloud --chrome --allowedTools --managed-settings --plugin-url',
    '--bare --betas --agent --max-budget-usd --disallowedTools --no-chrome --debug',
  ],
  [
    'codex',
    '-sread-only -oa --worktree --cloud --remote=a notify=[] -cmcp_servers.a.command=b --config=hooks.Stop=[] projects={}',
    '-c -p --ephemeral sandbox_workspace_write.network_access=true mcp_servers.a.enabled=false model_verbosity=low',
  ],
  ['opencode', '--auto --dangerouslySkipPermissions --agent=a --dir --pure', '-c --thinking --variant=max'],
  ['codebuddy', '-y --permission-mode-before-plan --sandbox-id=a --teleport --allowedTools', '--debug --autocompact'],
  ['gemini', '-y -dy --approvalMode=yolo --admin-policy --include-directories=/ --recordResponses=a', '-d -e'],
  ['qwen', '-y --no-safe-mode --safeMode=false --openai-logging --telemetry-outfile=a', '--max-wall-time --auth-type'],
  [
    'copilot',
    '-C --allow-all --agent=a --cloud --remote-export --enable-memory --enable-all-github-mcp-tools --share-gist',
    '-s --context --no-remote --deny-tool=shell --disable-mcp-server=a --max-ai-credits',
  ],
])('the arguments that widen access on %s', async (cli, widening, harmless) => {
  const { wideningArgs } = await adapterOf({ cli });
  expect(`${widening} ${harmless}`.split(' ').filter((arg) => wideningArgs.test(arg))).toEqual(widening.split(' '));
});
