import type { Api } from '../api.js';

export async function migrate(_api: Api): Promise<void> {}
