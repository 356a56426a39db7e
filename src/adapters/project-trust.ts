import type { Request } from '../model/request.js';

/** Whether the programs that the repository's settings name, such as hooks and MCP servers, must not run. */
export function distrustsProject({ access, remote }: Request): boolean {
  return access === 'read' || remote !== undefined;
}

/** For a CLI on which `edit` too is held by turning the repository's settings off. */
export function isUnrestricted(request: Request): boolean {
  return request.access === 'full' && !distrustsProject(request);
}
