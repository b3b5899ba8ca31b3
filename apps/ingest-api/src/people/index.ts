import type { Parts } from '../http/parts.js';
import { AccountsController } from './accounts.controller.js';
import { Accounts } from './accounts.js';
import { SessionsController } from './sessions.controller.js';
import { TokensController } from './tokens.controller.js';

export const PEOPLE: Parts = {
  controllers: [AccountsController, SessionsController, TokensController],
  providers: [Accounts],
};
