import type { Api } from '../api.js';

export async function imports(_api: Api): Promise<void> {}
