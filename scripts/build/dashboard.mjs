// The dashboard's files, by the path that serves each.
import { build } from 'esbuild';
import { read, root } from './project.mjs';

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: { app: 'src/web/main.tsx', style: 'src/web/style.css' },
  tsconfig: 'src/web/tsconfig.json',
  bundle: true,
  minify: true,
  target: ['chrome110', 'firefox115', 'safari16'],
  legalComments: 'none',
  outdir: 'web',
  write: false,
  metafile: true,
});
const built = (name) => outputFiles.find(({ path }) => path.endsWith(name)).text;

export const dashboardInputs = Object.keys(metafile.inputs);

export const dashboardFiles = {
  '/': ['text/html; charset=utf-8', read('src/web/index.html')],
  '/app.js': ['text/javascript; charset=utf-8', built('app.js')],
  '/style.css': ['text/css; charset=utf-8', built('style.css')],
  '/icon.svg': ['image/svg+xml', read('src/web/icon.svg')],
};
