/** The server refuses a save whose `version` is no longer that on disk. A new thing has none. */
export function saveQuery(scope: string, version: string | undefined): URLSearchParams {
  return new URLSearchParams({ scope, ...(version && { version }) });
}
