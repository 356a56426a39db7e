export { read } from '../codex/stream.js';
