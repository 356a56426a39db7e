export const ACP_BRIDGE = '__acp';
export type AcpSpec = Record<string, unknown>;
