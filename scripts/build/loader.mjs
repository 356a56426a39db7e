// chunks.mjs puts three things above this: `vault`, a function whose comments are the chunks, one to a line; NAMES,
// theirs in order; and BUILD, a digest. Reading them from memory keeps a supervisor alive when an update replaces
// the file.
import { EXTRAS_FILE, NO_EXTRAS } from '../../src/model/extras.ts';
import { SUPERVISE } from '../../src/model/process.ts';
import { readBytecode } from '../../src/store/bytecode.ts';

const { Script } = require('node:vm');

/** Slow to load, and imported by code that mostly does not call them. */
const DEFERRED = new Set(['node:child_process', 'node:crypto', 'node:tty']);
const [, ...lines] = String(vault).split('\n');
const modules = new Map();
const isCommand = require.main === module;
/** By tier, for src/cli/code-cache.ts. */
const caches = new Map();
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

/** A line has its chunk's tier, and then the code, as it is or in Brotli. */
function chunkOf(name) {
  const number = NAMES.indexOf(name);
  if (number < 0) {
    extras ??= readExtras();
    return { tier: 'extras', number: Object.keys(extras).indexOf(name), code: extras[name] };
  }
  const line = lines[number].trimStart();
  const [tier, text] = [line['//!'.length], line.slice('//!0'.length)];
  const code =
    text[0] === '(' ? text : require('node:zlib').brotliDecompressSync(Buffer.from(text, 'base64')).toString();
  return { tier, number, code };
}

function cacheOf(tier) {
  const build = `${BUILD}-${tier}`;
  // A supervisor lives long, so its memory counts for more than its start.
  const isWanted = tier === 'extras' || process.argv[2] !== SUPERVISE;
  if (!caches.has(tier))
    caches.set(tier, { build, cached: isWanted ? readBytecode(build) : new Map(), compiled: new Map() });
  return caches.get(tier);
}

function compile(name) {
  const { tier, number, code } = chunkOf(name);
  // A test runner may give a module a realm of its own, with another `process.env`, and `Script` would leave it.
  if (!isCommand) return new Function(`return ${code}`)();
  const { cached, compiled } = cacheOf(tier);
  const script = new Script(code, { filename: name, cachedData: cached.get(number) });
  compiled.set(number, script);
  return script.runInThisContext();
}

function load(name) {
  if (DEFERRED.has(name))
    return new Proxy({}, { get: (_, key) => (key === '__esModule' ? false : require(name)[key]) });
  if (!name.startsWith('./')) return require(name);
  if (!modules.has(name)) {
    const run = compile(name);
    modules.set(name, {});
    run(
      load,
      async (later) => load(later),
      (exports) => modules.set(name, exports),
      __filename,
      caches,
    );
  }
  return modules.get(name);
}

if (isCommand) load('./main.js');
else module.exports = load('./library.js');
