import { toolOf } from '../arguments.js';
import type { ToolNames } from '../messages/tools.js';

export const TOOLS: ToolNames = {
  reading: ['read_file', 'grep_search', 'glob', 'list_directory', 'zoom_image'],
  writing: ['write_file', 'edit', 'notebook_edit'],
  shell: ['run_shell_command', 'monitor'],
  harmless: ['web_fetch', 'web_search', 'todo_write'],
};

/** It can only be told which tools to leave out. These start other agents, or act elsewhere or later. */
export const OTHER_TOOLS = [
  ...['agent', 'list_agents', 'create_sub_session', 'send_message', 'task_stop', 'team_create', 'workflow', 'skill'],
  ...[
    'enter_plan_mode',
    'exit_plan_mode',
    'enter_worktree',
    'exit_worktree',
    'get_goal',
    'update_goal',
    'propose_goal',
  ],
  ...['cron_create', 'cron_list', 'cron_delete', 'loop_wakeup', 'exec', 'tool_call', 'tool_search', 'save_memory'],
  ...['artifact', 'record_artifact', 'record_source', 'report_findings', 'image_gen', 'read_mcp_resource', 'lsp'],
  ...['list_sub_sessions', 'wait_sub_sessions', 'task_create', 'task_update', 'task_list', 'advisor', 'autofix_pr'],
  ...['team_delete', 'team_plan_approval', 'request_shutdown', 'mcp_events', 'subscribe_mcp_event', 'video_gen'],
  ...['manage_memory', 'search_memory', 'get_context_remaining', 'prune_tool_result'],
];

const NAME_OF_ALIAS = new Map([
  ['Bash', 'run_shell_command'],
  ['Shell', 'run_shell_command'],
  ['Read', 'read_file'],
  ['Write', 'write_file'],
  ['Grep', 'grep_search'],
  ['Task', 'agent'],
]);

/** Its rules take names such as `Bash` and `WebFetch`, but only a tool's own name makes it offer that tool. */
export function withOwnName(rule: string): string {
  const tool = toolOf(rule);
  const snakeCase = /^[A-Z]/.test(tool) ? tool.replace(/\B[A-Z]/g, '_$&').toLowerCase() : tool;
  return (NAME_OF_ALIAS.get(tool) ?? snakeCase) + rule.slice(tool.length);
}
