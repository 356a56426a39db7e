// chunks.mjs puts three things above this: `vault`, a function whose comments are the chunks, one to a line; NAMES,
// theirs in order; and BUILD, a digest. Reading them from memory keeps a supervisor alive when an update replaces
// the file.
import { EXTRAS_FILE, NO_EXTRAS } from '../../src/model/extras.ts';
import { SUPERVISE } from '../../src/model/process.ts';
import { readBytecode } from '../../src/store/bytecode.ts';

const { Script } = require('node:vm');

const OLDEST_NODE = 26;
/** Slow to load, and imported by code that mostly does not call them. */
const DEFERRED = new Set(['node:child_process', 'node:crypto', 'node:tty']);
const [, ...lines] = String(vault).split('\n');
const modules = new Map();
const isCommand = require.main === module;
/** For src/cli/code-cache.ts. */
const uncached = new Map();
let extras;

/** What only `serve`, `worker` and `--queue` need. */
function readExtras() {
  const path = require('node:path').join(__filename, '..', EXTRAS_FILE);
  const found = require('node:fs').existsSync(path) && JSON.parse(require('node:fs').readFileSync(path, 'utf8'));
  if (found.build === BUILD) return found.chunks;
  throw Object.assign(new Error(`This needs ${path}, which is ${found ? 'of another version' : 'missing'}`), {
    code: NO_EXTRAS,
  });
}

function codeOf(name) {
  if (!NAMES.includes(name)) {
    extras ??= readExtras();
    return extras[name];
  }
  const text = lines[NAMES.indexOf(name)].trimStart().slice('//!'.length);
  return text[0] === '(' ? text : require('node:zlib').brotliDecompressSync(Buffer.from(text, 'base64')).toString();
}

function compile(name) {
  // A test runner may give a module a realm of its own, with another `process.env`, and `Script` would leave it.
  if (!isCommand) return new Function(`return ${codeOf(name)}`)();
  const id = `${BUILD}-${name.slice('./'.length)}`;
  const script = new Script(codeOf(name), { filename: name, cachedData: readBytecode(id) });
  // A supervisor would replace what its caller has stored for the commands that read.
  const mayStore = process.argv[2] !== SUPERVISE || !NAMES.includes(name);
  if (mayStore && script.cachedDataRejected !== false) uncached.set(id, script);
  return script.runInThisContext();
}

function load(name) {
  if (DEFERRED.has(name)) return new Proxy({}, { get: (_, key) => require(name)[key] });
  if (!name.startsWith('./')) return require(name);
  if (!modules.has(name)) {
    const [run, exports] = [compile(name), {}];
    modules.set(name, exports);
    run(load, exports, __filename, uncached);
  }
  return modules.get(name);
}

// An older Node would fail only in the middle of a task. Bun and Deno give the version of Node that they match.
if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  const detail = `This needs Node.js ${OLDEST_NODE} or later, and ${process.execPath} is ${process.versions.node}`;
  if (!isCommand) throw new Error(detail);
  console.log(JSON.stringify({ error: 'unsupported', detail, action: 'Install a newer Node.js' }));
  process.exitCode = 2;
} else if (isCommand) load('./main');
else module.exports = load('./library');
