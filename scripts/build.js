// @ts-check
import { installAndBuild } from './checkout.js';

await installAndBuild();
