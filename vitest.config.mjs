import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const SLOW = /\/(opencode|codebuddy|qwen|gemini|copilot|recordings|every-step)\.test\.ts$/;

/** These files are short and take minutes. Started last, each would leave a core idle. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

const project = (name, files, env, more) => ({
  test: {
    name,
    env,
    include: files.map((file) => `test/${file}.test.ts`),
    testTimeout: 90_000,
    hookTimeout: 60_000,
    ...more,
  },
});

export default defineConfig({
  test: {
    // Most tests wait for other processes, so two cores can carry more than two files.
    maxWorkers: process.env.SUBAGENT_SEALED ? 3 : 4,
    sequence: { sequencer: SlowFirst },
    projects: [
      project('portable', ['{unit,cli,library}/*']),
      // Windows has no signals, sessions or shim.
      ...(process.platform === 'win32' ? [] : [project('posix', ['posix/*'])]),
      // Real CLIs run only inside the seal that `npm run test:agents` makes.
      ...(process.env.SUBAGENT_SEALED
        ? [
            project('agents', ['agents/*'], {}, { exclude: ['test/agents/dashboard*'] }),
            // Chromium drops its requests when an interface comes or goes, as those of the queue's machines do.
            project('dashboard', ['agents/dashboard*'], {}, { sequence: { groupOrder: 1 } }),
          ]
        : []),
      ...(process.env.SUBAGENT_SEALED
        ? ['bun', 'deno'].map((name) => project(name, ['library/*'], { RUNTIME: name }))
        : []),
      // The path that macOS takes. Linux needs procps for it, which `npm test` does not ask for.
      ...(process.env.SUBAGENT_SEALED
        ? [project('ps', ['posix/{recovery,stopping}'], { SUBAGENT_PROCESS_TABLE: 'ps' })]
        : []),
    ],
  },
});
