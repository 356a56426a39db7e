// bundle.mjs puts two things above this: `vault`, a function whose comments are the chunks, and PLACES, where each
// chunk is in it. Reading them from memory keeps a supervisor alive when an update replaces the file.
const { compileFunction } = require('node:vm');

/** Slow to load, and imported by code that mostly does not call them. */
const DEFERRED = new Set(['node:child_process', 'node:crypto', 'node:tty']);
const source = String(vault);
const modules = new Map();

function load(name) {
  if (DEFERRED.has(name))
    return new Proxy({}, { get: (_, key) => (key === '__esModule' ? false : require(name)[key]) });
  if (!Object.hasOwn(PLACES, name)) return require(name);
  if (!modules.has(name)) {
    const parameters = ['require', 'requireLater', 'provide', '__filename'];
    const chunk = compileFunction(source.slice(...PLACES[name]), parameters, { filename: name });
    modules.set(name, {});
    chunk(
      load,
      async (later) => load(later),
      (exports) => modules.set(name, exports),
      __filename,
    );
  }
  return modules.get(name);
}

load('./main.js');
