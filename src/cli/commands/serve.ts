import { EXIT } from '../../api/response.js';
import { currentRoot } from '../../api/select.js';
import { ownDepth } from '../../engine/nesting.js';
import { checkSandbox } from '../../engine/sandbox.js';
import { misuse } from '../../model/error.js';
import { SERVE_OPTIONS } from '../../model/verb-options.js';
import { printJson } from '../output.js';
import { untilStopped } from '../stopping.js';
import { defineVerb } from '../verb.js';

export const verb = defineVerb({
  summary: "Run this project's board, and serve the dashboard and the HTTP API. Stopping it leaves tasks running",
  options: SERVE_OPTIONS,
  examples: ['serve', 'serve --once', 'serve --service'],
  async act(_, options) {
    const { once, service, port, host, allow_host = [] } = options;
    if (once && service) throw misuse('--once contradicts --service', 'Give only one of them');
    if (service) {
      const flags = Object.entries({ port, host }).flatMap(([key, value]) =>
        value === undefined ? [] : `--${key}=${value}`,
      );
      const { serviceFor } = await import('../../server/service.js');
      return {
        reply: serviceFor(currentRoot(), [...flags, ...allow_host.map((name) => `--allow-host=${name}`)]),
        exitCode: EXIT.done,
      };
    }
    if (ownDepth() > 0) throw misuse('A worker cannot serve', 'Leave that to the user');
    await checkSandbox();
    // With it, a worker could start another with any access.
    const token = process.env.SUBAGENT_TOKEN || undefined;
    delete process.env.SUBAGENT_TOKEN;
    const board = new (await import('../../board/board.js')).Board(currentRoot());
    if (once) return (await import('../../board/once.js')).roundOnce(board, untilStopped());
    await (await import('../../server/serve.js')).serve(board, { ...options, token }, printJson, untilStopped());
    return undefined;
  },
});
