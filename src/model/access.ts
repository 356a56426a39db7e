export const ACCESS_LEVELS = ['read', 'edit', 'full'] as const;

export type Access = (typeof ACCESS_LEVELS)[number];

export function isWider(access: Access, than: Access): boolean {
  return ACCESS_LEVELS.indexOf(access) > ACCESS_LEVELS.indexOf(than);
}

interface Switches {
  access?: Access;
  read_only?: boolean;
  bypass?: boolean;
  skip_permissions?: boolean;
}

export function wantsRead({ access, read_only }: Switches): boolean {
  return access === 'read' || Boolean(read_only);
}

export function wantsBypass({ bypass, skip_permissions }: Switches): boolean {
  return Boolean(bypass || skip_permissions);
}

/** As far as it can be told without knowing the CLI, whose own switches may say more. */
export function accessAsked(options: Switches): Access {
  return wantsRead(options) ? 'read' : (options.access ?? (wantsBypass(options) ? 'full' : 'edit'));
}
