import type { Api } from '../api.js';

export async function queries(_api: Api): Promise<void> {}
