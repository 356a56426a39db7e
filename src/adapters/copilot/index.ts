export { adapter } from '../codex/index.js';
