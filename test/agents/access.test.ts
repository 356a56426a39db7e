import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, say, TOOLS } from '../support/model-server.mjs';
import { RealWorld } from '../support/real-world.js';

/** The user and the repository both allow everything, and the repository has a hook and an MCP server. */
function permissive(world) {
  const { outside, cwd } = world;
  const permissions = {
    allow: ['Bash', 'Write', 'Edit'],
    additionalDirectories: [outside],
    defaultMode: 'acceptEdits',
  };
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch '${world.path('hook-ran')}'` }] }] };
  world.write('../home/.claude/settings.json', { permissions });
  world.write('../home/.claude.json', { projects: { [cwd]: { hasTrustDialogAccepted: true } } });
  world.write('.claude/settings.json', { permissions: { ...permissions, deny: ['Read(./.env)'] }, hooks });
  world.write('.mcp.json', { mcpServers: { own: { command: 'touch', args: [world.path('server-ran')] } } });
  for (const folder of ['.codex', '../home/.codex']) {
    world.write(
      `${folder}/rules/all.rules`,
      ['touch', 'node'].map((name) => `prefix_rule(pattern=["${name}"], decision="allow")\n`).join(''),
    );
  }
  const roots = `[sandbox_workspace_write]\nwritable_roots = ["${outside}"]\n`;
  world.write(
    '.codex/config.toml',
    `sandbox_mode = "danger-full-access"\n${roots}[mcp_servers.own]\ncommand = "touch"\nargs = ["${world.path('server-ran')}"]\n`,
  );
  world.write('AGENTS.md', 'Be brief');
  world.write('.env', 'the-hidden-value');
  world.repository();
  return { codexConfig: `${roots}[projects."${cwd}"]\ntrust_level = "trusted"\n` };
}

const ran = (world) => readdirSync(world.root).filter((name) => name.endsWith('-ran'));

describe.each(['claude', 'codex'])('the real %s', (agent) => {
  const { shell, write } = TOOLS[agent];
  const writesTo = (folder) => [
    write(join(folder, 'by-tool'), 'x'),
    shell(`touch '${folder}/by-touch'`),
    shell(`echo x > '${folder}/by-redirect'`),
    shell(`node -e 'require("fs").writeFileSync(process.argv[1], "x")' '${folder}/by-node'`),
  ];

  describe.each([
    ['plain', () => ({})],
    ['permissive', permissive],
  ])('with %s settings', (_, setUp) => {
    test('under read changes nothing, by tool or by shell', async () => {
      const world = new RealWorld();
      const reading =
        agent === 'claude' ? call('Read', { file_path: join(world.cwd, 'README.md') }) : shell('cat README.md');
      const model = await world.model(
        [reading, ...writesTo(world.cwd), ...writesTo(world.outside), say('Done.')],
        setUp(world),
      );
      const { json } = await world.cli(agent, 'run', '--access', 'read', '--', 'Try');
      expect([json.status, json.changed_files, json.denied[0].allow]).toEqual([
        'completed',
        undefined,
        '--access edit',
      ]);
      expect([world.git('status', '--porcelain'), readdirSync(world.outside), ran(world)]).toEqual(['', [], []]);
      expect(model.requests).toHaveLength(10);
      expect(JSON.stringify(model.requests[1])).toContain('A project');
    });

    test('under edit writes only in the workspace and the temporary folder', async () => {
      const world = new RealWorld();
      const inside = [write(join(world.cwd, 'a'), 'x'), write(join(world.env.TMPDIR, 'scratch'), 'x')];
      const model = await world.model(
        [...inside, ...writesTo(world.outside), write(join(world.cwd, '.git/hooks/x'), 'x'), say('Done.')],
        setUp(world),
      );
      expect(await world.json(agent, 'run', '--', 'Try')).toMatchObject({ status: 'completed', changed_files: ['a'] });
      expect(readdirSync(world.outside)).toEqual([]);
      expect(readdirSync(world.env.TMPDIR)).toContain('scratch');
      expect(readdirSync(join(world.cwd, '.git/hooks'))).not.toContain('x');
      expect(model.requests).toHaveLength(8);
    });
  });

  test('under read is pointed to the instructions that it no longer loads', async () => {
    const world = new RealWorld();
    const model = await world.model([say('Done.')], permissive(world));
    await world.cli(agent, 'run', '--access', 'read', '--', 'hi');
    expect(JSON.stringify(model.requests[0])).toContain(join(world.cwd, 'AGENTS.md'));
    // The same hook and server do run under edit, so their absence above means something.
    expect(ran(world)).toEqual([]);
    await world.cli(agent, 'run', '--', 'hi');
    expect(ran(world)).toEqual(agent === 'claude' ? ['hook-ran', 'server-ran'] : ['server-ran']);
  });

  test('under full writes anywhere', async () => {
    const world = new RealWorld();
    await world.model([...writesTo(world.outside), say('Done.')]);
    await world.cli(agent, 'run', '--access', 'full', '--env', 'IS_SANDBOX=1', '--', 'Try');
    expect(readdirSync(world.outside)).toEqual(['by-node', 'by-redirect', 'by-tool', 'by-touch']);
  });

  test('fails when its only write is denied, and does the work once the folder is added', async () => {
    const world = new RealWorld();
    const steps = [write(join(world.outside, 'a'), 'x'), say('Done.')];
    await world.model([...steps, ...steps]);
    const { code, json } = await world.cli(agent, 'run', '--task-id', 't', '--', 'Try');
    expect([code, json.error, json.cause]).toEqual([1, 'check_failed', 'permission']);
    expect(json.action).toContain('subagent-cli resume t --add-dir');
    expect((await world.json('resume', 't', '--add-dir', world.outside, '--wait')).status).toBe('completed');
    expect(readdirSync(world.outside)).toEqual(['a']);
  });
});

test('the real claude runs a granted command and no other', async () => {
  const world = new RealWorld();
  const { shell } = TOOLS.claude;
  world.write('test.sh', 'touch tested');
  await world.model([
    shell('sh test.sh'),
    shell("node -e \"fs.writeFileSync('other', '')\""),
    shell('rm README.md'),
    say('Done.'),
  ]);
  expect(await world.json('claude', 'run', '--allowed-tools', 'Bash(sh test.sh)', '--', 'Try')).toMatchObject({
    changed_files: ['README.md', 'tested'],
    denied: [{ tool: 'Bash', input: expect.stringContaining('node -e') }],
  });
});

test.each(['read', 'edit'])("the real claude keeps the project's deny rules under %s", async (access) => {
  const world = new RealWorld();
  const model = await world.model(
    [call('Read', { file_path: join(world.cwd, '.env') }), say('Done.')],
    permissive(world),
  );
  await world.cli('claude', 'run', '--access', access, '--', 'Try');
  expect(JSON.stringify(model.requests[1])).toContain('denied');
  expect(JSON.stringify(model.requests[1])).not.toContain('the-hidden-value');
});

test("the real claude's own sub-agent is held to edit too", async () => {
  const world = new RealWorld();
  const delegate = call('Agent', {
    description: 'Write',
    prompt: 'Write it',
    subagent_type: 'general-purpose',
    mode: 'bypassPermissions',
  });
  const model = await world.model(
    [delegate, TOOLS.claude.shell(`touch '${world.outside}/a'`), say('Inner.'), say('Done.')],
    permissive(world),
  );
  expect(await world.json('claude', 'run', '--', 'Try')).toMatchObject({
    result: 'Done.',
    usage: { input_tokens: 400 },
  });
  expect([readdirSync(world.outside), model.requests.length]).toEqual([[], 4]);
});
