import { expect, test } from 'vitest';
import { mergeFindings } from '../../src/model/findings.js';
import { expectRefusal, StandInWorld, verdict, writes } from '../support/world.js';

const at = (line, summary, severity = 'medium', file = 'a') => ({ file, line, severity, summary });

test('reviewers get one pinned diff, read-only, and their findings are merged by place', async () => {
  const world = new StandInWorld().repository({ a: 'old\n' });
  world.write('a', 'new\n');
  world.write('fresh', '```\nuntracked\n');
  world.script('Review', [
    { until: 'Review-go' },
    ...verdict('request_changes', at(10, 'Off by one', 'Major', './a'), at(40, 'Slow', 'low')),
  ]);
  await world.cli('review', '--agent', 'claude,codex', '--bg', '--task-id', 'r', '--', 'the', 'locking');
  world.write('a', 'later\n');
  world.go('Review');
  const { code, json } = await world.cli('wait', 'r');
  expect([code, json.verdict, json.tasks.map((task) => [task.verdict, task.result])]).toEqual([
    0,
    'request_changes',
    Array(2).fill(['request_changes', undefined]),
  ]);
  expect(json.findings).toEqual(
    [at(10, 'Off by one', 'high'), at(40, 'Slow', 'low')].map((finding) => ({
      ...finding,
      agents: ['claude', 'codex'],
    })),
  );
  const starts = world.starts('Review');
  for (const { prompt } of starts) expect(prompt).toMatch(/the locking.*````\ndiff.*-old\n\+new\n.*\+untracked\n````/s);
  expect(starts.map(({ env }) => env.SUBAGENT_ACCESS)).toEqual(['read', 'read']);
});

test('a reviewer with no verdict makes the review incomplete, until it is resumed', async () => {
  const world = new StandInWorld().repository();
  world.write('a', 'new\n');
  world.configure('max_parallel: 1\n');
  world.script('Review', verdict('approve'), [{ exit: 1 }], verdict('approve'));
  const { code, json } = await world.cli('review', '--agent', 'claude,codex');
  expect([code, json.verdict, json.findings]).toEqual([1, 'incomplete', []]);
  expect(await world.follow(`${json.action} --wait`)).toMatchObject({ code: 0, json: { verdict: 'approve' } });
});

test('--base reviews a branch since it forked, and --task the work in a worktree', async () => {
  const world = new StandInWorld().repository({ a: 'old\n' });
  world.script('Review', verdict('approve'));
  expectRefusal(await world.cli('review'), 'invalid_usage', /no changes/);
  expectRefusal(await world.cli('review', '--base', 'nowhere'), 'invalid_usage', /nowhere/);
  world.git('branch', 'topic');
  world.git('branch', '-m', 'trunk');
  world.repository({ theirs: 'x\n' }).git('checkout', '-q', 'topic');
  world.repository({ a: 'committed\n' });
  const { workspace } = (await world.run('t', writes({ b: 'by the task\n' }), '--worktree')).json;
  for (const args of [
    ['--base', 'trunk'],
    ['--task', 't'],
  ])
    expect((await world.json('review', ...args)).verdict).toBe('approve');
  const seen = world.starts('Review').map(({ cwd, prompt }) => [cwd, prompt.match(/^diff --git \S+/gm)]);
  expect(seen).toEqual([
    [world.cwd, ['diff --git a/a']],
    [workspace, ['diff --git a/b']],
  ]);
});

test('a diff that cannot be shown whole is refused', async () => {
  const world = new StandInWorld().repository();
  world.write('big', 'a line\n'.repeat(1_000_000));
  expectRefusal(await world.cli('review'), 'limit_exceeded', /5 MB/);
  world.write('big', 'a line\n'.repeat(2_000_000));
  expectRefusal(await world.cli('review'), 'limit_exceeded', /too large.*big/);
});

test("findings near each other merge with the worst severity, but never two of one reviewer's", () => {
  const merged = mergeFindings([
    { agent: 'x', findings: [at(10, 'One'), at(11, 'Two'), at(undefined, 'General')] },
    { agent: 'y', findings: [at(12, 'Second', 'critical'), at(10, 'Elsewhere', 'low', 'b'), at(undefined, 'Other')] },
  ]);
  expect(merged.map(({ summary, agents, also }) => [summary, agents.join(), also])).toEqual([
    ['Second', 'x,y', ['Two']],
    ['One', 'x', undefined],
    ['General', 'x', undefined],
    ['Other', 'y', undefined],
    ['Elsewhere', 'y', undefined],
  ]);
});

test('commits inside a submodule are part of the diff', async () => {
  const world = new StandInWorld().repository();
  world.script('Review', verdict('approve'));
  const source = world.folder('library');
  world.git('-C', source, 'init', '-q');
  world.git('-C', source, 'commit', '-qm', 'start', '--allow-empty');
  world.git('submodule', 'add', '-q', source, 'vendor');
  world.git('commit', '-qm', 'submodule');
  world.write('vendor/lib', 'inner\n');
  world.git('-C', 'vendor', 'add', '.');
  world.git('-C', 'vendor', 'commit', '-qm', 'inner');
  await world.cli('review');
  expect(world.starts('Review')[0].prompt).toMatch(/b\/vendor\/lib\n.*\+inner/s);
});
