import type { Preset, PresetName } from '#domain';
import { building } from './building.js';
import { host } from './host.js';
import { river } from './river.js';
import { weather } from './weather.js';

export const PRESETS: Record<PresetName, Preset> = { river, weather, building, host };
