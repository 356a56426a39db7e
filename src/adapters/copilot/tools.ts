export const SHELL_TOOLS = ['bash', 'powershell'];
export const WRITING_TOOLS = ['create', 'edit', 'apply_patch', 'str_replace_editor'];

/** Which of the search tools it has depends on the model. */
export const READING_TOOLS = ['view', 'grep', 'rg', 'glob'];

export const TOOLS_OF_PERMISSION = new Map([
  // A slow command goes on in the background, where only the other two reach it.
  ['shell', SHELL_TOOLS.flatMap((shell) => [shell, `read_${shell}`, `stop_${shell}`])],
  ['write', WRITING_TOOLS],
  ['url', ['web_fetch']],
]);

/** For the names of `--tools`, and for the kinds of permission that `--allowed-tools` takes. */
export function isHarmless(rule: string): boolean {
  return READING_TOOLS.includes(rule) || /^(web_fetch|web_search|url(\(.*\))?)$/.test(rule);
}
