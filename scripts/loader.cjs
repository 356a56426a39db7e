// The top of the bundle's one file defines CHUNKS: the source of each chunk, by name. See bundle.mjs.
const { compileFunction } = require('node:vm');

/** Slow to load, and imported by code that mostly does not call them. */
const DEFERRED = new Set(['node:child_process', 'node:tty']);
const modules = new Map();

function load(name) {
  if (DEFERRED.has(name))
    return new Proxy({}, { get: (_, key) => (key === '__esModule' ? false : require(name)[key]) });
  if (!Object.hasOwn(CHUNKS, name)) return require(name);
  if (!modules.has(name)) {
    const module = { exports: {} };
    modules.set(name, module);
    const parameters = ['module', 'exports', 'require', '__filename'];
    compileFunction(CHUNKS[name], parameters, { filename: name })(module, module.exports, load, __filename);
  }
  return modules.get(name).exports;
}

load('./main.js');
