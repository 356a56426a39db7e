export declare const ACCESS_LEVELS: readonly ['read', 'edit', 'full'];
export type Access = (typeof ACCESS_LEVELS)[number];
export declare function isWider(access: Access, than: Access): boolean;
interface Switches {
    access?: Access;
    read_only?: boolean;
    bypass?: boolean;
    skip_permissions?: boolean;
}
export declare function wantsRead({ access, read_only }: Switches): boolean;
export declare function wantsBypass({ bypass, skip_permissions }: Switches): boolean;
/** As far as it can be told without knowing the CLI, whose own switches may say more. */
export declare function accessAsked(options: Switches): Access;
export {};
