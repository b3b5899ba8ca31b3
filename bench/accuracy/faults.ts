import type { Api } from '../api.js';

export async function faults(_api: Api, _folder: string): Promise<void> {}
