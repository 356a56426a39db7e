import { isUtf8 } from 'node:buffer';
import { isMap, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { SubagentError } from '../model/error.js';
import { type Config, configSchema } from './schema.js';

export function parseConfig(path: string, bytes: Buffer): Config {
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new SubagentError('invalid_config', `${path} is not UTF-8 text`, 'Save it as UTF-8');
  const lineCounter = new LineCounter();
  const document = parseDocument(new TextDecoder().decode(bytes), { lineCounter, prettyErrors: false });
  const invalid = (offset: number, problem: string): SubagentError => {
    const { line } = lineCounter.linePos(offset);
    return new SubagentError('invalid_config', `${path}, line ${line}: ${problem}`, `Correct line ${line} of ${path}`);
  };
  const [syntaxError] = document.errors;
  if (syntaxError) throw invalid(syntaxError.pos[0], syntaxError.message);
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw invalid(alias.range?.[0] ?? 0, `the alias *${alias.source} has no anchor`);
    },
  });
  const parsed = configSchema.safeParse(document.toJS() ?? {});
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const isUnknown = issue?.code === 'unrecognized_keys';
  const key = isUnknown ? issue.keys[0] : issue?.path[0];
  const keys = isMap(document.contents) ? document.contents.items.map((pair) => pair.key) : [];
  const offset = keys.find((node) => isScalar(node) && String(node.value) === key)?.range[0] ?? 0;
  const problem = isUnknown ? `is not a key; there are ${Object.keys(configSchema.shape).join(', ')}` : issue?.message;
  throw invalid(offset, `${String(key ?? 'the file')} ${problem}`);
}
