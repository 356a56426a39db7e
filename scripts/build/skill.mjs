// The skill has one source, which is the plugin's. Its other forms differ only in where their files are.
import { filesIn, read } from './project.mjs';

const SOURCE = 'skills/subagent-cli';

function replaced(text, from, to) {
  if (!text.includes(from)) throw new Error(`${SOURCE}/SKILL.md no longer has ${from}`);
  return text.replaceAll(from, to);
}

function withBundleAt(path) {
  const text = replaced(read(SOURCE, 'SKILL.md'), '../../dist/subagent-cli.cjs', path);
  return replaced(text, '{CLAUDE_PLUGIN_ROOT}/dist/subagent-cli.cjs', `{CLAUDE_SKILL_DIR}/${path}`);
}

/** For a clone in a skills folder. */
export function rootSkill() {
  const text = replaced(withBundleAt('dist/subagent-cli.cjs'), '(references/', `(${SOURCE}/references/`);
  return `${text}\n<!-- Generated from ${SOURCE}/SKILL.md by \`npm run bundle\`. -->\n`;
}

/** What `install` writes beside the bundle. Many projects ignore `dist`, so there it is in `scripts`. */
export function installedSkill() {
  const files = Object.fromEntries(
    filesIn(SOURCE)
      .toReversed()
      .map((name) => [name, read(SOURCE, name)]),
  );
  return {
    'docker/Dockerfile': read('docker/Dockerfile'),
    ...files,
    'SKILL.md': withBundleAt('scripts/subagent-cli.cjs'),
  };
}
