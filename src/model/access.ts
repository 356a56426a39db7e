export const ACCESS_LEVELS = ['read', 'edit', 'full'] as const;

export type Access = (typeof ACCESS_LEVELS)[number];

export function isWider(access: Access, than: Access): boolean {
  return ACCESS_LEVELS.indexOf(access) > ACCESS_LEVELS.indexOf(than);
}
