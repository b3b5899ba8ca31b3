import type { Api } from '../api.js';

export async function forecasts(_api: Api, _folder: string): Promise<void> {}
