import type { ToolNames } from '../messages/tools.js';

export const TOOLS: ToolNames = {
  reading: ['Read', 'Grep', 'Glob'],
  writing: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'],
  shell: ['Bash', 'PowerShell', 'Monitor'],
  harmless: ['LS', 'WebFetch', 'WebSearch', 'TodoWrite'],
};
