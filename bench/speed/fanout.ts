import type { Api } from '../api.js';

export async function fanout(_api: Api): Promise<void> {}
