export const FAULT_REQUESTS = [] as const;
