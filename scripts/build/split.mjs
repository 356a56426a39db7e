// The source as CommonJS chunks. esbuild splits it at each dynamic import, into some hundreds of pieces. Each costs a
// command as much as the code in it, so Rollup then joins those that the usual commands load together.
import { basename } from 'node:path';
import { build } from 'esbuild';
import { rollup } from 'rollup';
import { dashboardFiles } from './dashboard.mjs';
import { read, root } from './project.mjs';
import { installedSkill } from './skill.mjs';

/** What each usual command imports. Pieces are joined where the same of these need them, so none loads another's. */
const USES = [
  /^src\/cli\/(main|program|commands\/(status|result))\.ts/,
  /^src\/(cli\/(main|program|commands\/status)|engine\/activity|adapters\/claude\/stream)\.ts/,
  /^src\/cli\/(main|program|commands\/run)\.ts/,
  /^src\/(cli\/(main|program|commands\/run)|adapters\/claude\/index)\.ts/,
  /^src\/(cli\/(main|program|attendance|commands\/wait)|api\/attend)\.ts/,
  /^src\/cli\/(main|supervise)\.ts/,
  /^src\/library\/index\.ts/,
];

/** BullMQ does not say that its modules may be dropped, and so would bring its Postgres and its flows along. */
const lean = {
  name: 'lean',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^bullmq$|^\./ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      if (pluginData || !(path === 'bullmq' || importer.includes('bullmq'))) return undefined;
      const found = await resolve(path.replace(/^bullmq$/, '$&/dist/esm'), { resolveDir, kind, pluginData: true });
      return { ...found, sideEffects: false, pluginData: undefined };
    });
  },
};

const { outputFiles, metafile } = await build({
  platform: 'node',
  target: 'node26',
  legalComments: 'none',
  absWorkingDir: root,
  entryPoints: { main: 'src/cli/main.ts', library: 'src/library/index.ts' },
  // These two would patch the process of a program that uses the library.
  alias: { 'signal-exit': './scripts/build/no-exit-hook.cjs', 'graceful-fs': 'node:fs' },
  plugins: [lean],
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  outdir: 'pieces',
  write: false,
  metafile: true,
  define: {
    PACKAGE_VERSION: JSON.stringify(JSON.parse(read('package.json')).version),
    SKILL_FILES: JSON.stringify(JSON.stringify(installedSkill())),
    DASHBOARD_FILES: JSON.stringify(JSON.stringify(dashboardFiles)),
    'import.meta.filename': '__filename',
    // Used only for `createRequire`, which takes a path as well.
    'import.meta.url': '__filename',
  },
});

const pieces = metafile.outputs;

function reachedFrom(entries, isFollowed) {
  const reached = new Set(Object.keys(pieces).filter((name) => entries.test(pieces[name].entryPoint)));
  for (const name of reached)
    for (const { path, external, kind } of pieces[name].imports)
      if (!external && isFollowed(path, kind)) reached.add(path);
  return reached;
}

/** Every command pays for the size of the bundle, so what only a server or a queue needs is in a second file. */
const isExtra = ({ entryPoint = '' }) =>
  /^src\/(board\/|server\/|cluster\/|queue\/|engine\/lend\/|api\/queue\.ts)/.test(entryPoint);
const essential = reachedFrom(/^src\/(cli\/main|library\/index)\.ts/, (path) => !isExtra(pieces[path]));
const used = USES.map((entries) => reachedFrom(entries, (_, kind) => kind === 'import-statement'));
const usesOf = (piece) => used.flatMap((reached, use) => (reached.has(piece) ? use : [])).join('');

const texts = new Map(outputFiles.map(({ path, text }) => [`pieces/${basename(path)}`, text]));
const input = { main: 'pieces/main.js', library: 'pieces/library.js' };
const joiner = await rollup({
  input,
  external: (name) => !/^(\.|pieces)\//.test(name),
  plugins: [{ resolveId: (name) => `pieces/${basename(name)}`, load: (name) => texts.get(name) }],
  treeshake: false,
  onwarn({ code, message }) {
    if (code !== 'UNUSED_EXTERNAL_IMPORT') throw new Error(message);
  },
});

let count = 0;
const { output } = await joiner.generate({
  format: 'cjs',
  // The entries stay apart, or the library would start the command.
  manualChunks: (piece) =>
    usesOf(piece) && !Object.values(input).includes(piece) ? `uses${usesOf(piece)}` : undefined,
  chunkFileNames: () => String(count++),
  entryFileNames: '[name]',
  generatedCode: { preset: 'es2015', symbols: false },
  dynamicImportInCjs: false,
  externalLiveBindings: false,
  hoistTransitiveImports: false,
  minifyInternalExports: true,
  freeze: false,
});

export const chunks = output.map(({ fileName, code, moduleIds, exports }) => ({
  name: `./${fileName}`,
  code,
  exports,
  inputs: moduleIds.flatMap((piece) => Object.keys(pieces[piece].inputs)),
  isEssential: moduleIds.some((piece) => essential.has(piece)),
  isUsual: moduleIds.some(usesOf),
}));
