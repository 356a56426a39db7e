export declare const ACCESS_LEVELS: readonly ['read', 'edit', 'full'];
export type Access = (typeof ACCESS_LEVELS)[number];
export declare function isWider(access: Access, than: Access): boolean;
