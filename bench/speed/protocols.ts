import type { Api } from '../api.js';

export async function protocols(_api: Api): Promise<void> {}
