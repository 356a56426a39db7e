/** Within the platform's data folder. */
export const LOGIN_FILE = 'CodeBuddyExtension/Data/Public/auth/Tencent-Cloud.coding-copilot.info';
