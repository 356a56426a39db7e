import { ACP_BRIDGE } from '../adapters/acp/spec.js';
import { EXIT } from '../api/response.js';
import { PUBLISH, SUPERVISE, WATCH } from '../model/process.js';
import { printJson } from './output.js';

async function main(args: string[]): Promise<number> {
  if (args[0] === SUPERVISE) return (await import('./supervise.js')).runSupervisor(args.slice(1));
  if (args[0] === ACP_BRIDGE) return (await import('./acp.js')).runAcpBridge(args.slice(1));
  if (args[0] === PUBLISH) return (await import('./publish.js')).runPublish(args.slice(1));
  if (args[0] === WATCH) return (await import('./watch.js')).runViewer(args.slice(1));
  process.on('uncaughtException', (error) => void refuse(error).then(process.exit));
  try {
    return await (await import('./program.js')).runProgram(args);
  } catch (error) {
    return refuse(error);
  }
}

async function refuse(thrown: unknown): Promise<number> {
  printJson((await import('../api/refusal.js')).refusalOf(thrown));
  return EXIT.refused;
}

// All output is written synchronously, so nothing is lost by not waiting for open handles.
void main(process.argv.slice(2)).then((code) => process.exit(code));
