import type { ToolNames } from '../messages/tools.js';

export const TOOLS: ToolNames = {
  reading: ['Read', 'Grep', 'Glob', 'ViewImage'],
  writing: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'],
  shell: ['Bash', 'PowerShell', 'Monitor'],
  harmless: ['WebFetch', 'WebSearch', 'TaskCreate', 'TaskGet', 'TaskUpdate', 'TaskList'],
};
