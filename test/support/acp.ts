import { replay } from './replay.js';

/** Runs the ACP bridge in a world, and reads its lines as the engine would. */
export async function runBridge(world, given, prompt = 'Try') {
  const spec = { access: 'edit', cwd: world.cwd, writable: [world.cwd], ...given };
  const { code, stdout, stderr } = await world.start(['__acp', JSON.stringify(spec)], { input: prompt }).done;
  const lines = (text) => text.split('\n').filter(Boolean);
  return { code, ...replay('acp', lines(stdout), { stderr: lines(stderr), exitCode: code, access: spec.access }) };
}
