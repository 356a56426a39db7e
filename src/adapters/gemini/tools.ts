export const SHELL_TOOL = 'run_shell_command';
export const WRITING_TOOLS = ['write_file', 'replace'];

/** These change nothing but the session's own notes. */
export const READING_TOOLS = [
  ...['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'google_web_search'],
  ...['get_internal_docs', 'update_topic', 'write_todos', 'complete_task'],
];

/** With nobody to ask, leaving plan mode approves the plan and turns all checks off. */
export const PLAN_TOOLS = ['enter_plan_mode', 'exit_plan_mode'];

export function isHarmless(tool: string): boolean {
  return READING_TOOLS.includes(tool) || tool === 'web_fetch';
}
