import type { Parts } from '../http/parts.js';
import { AccountsController } from './accounts.controller.js';
import { Accounts } from './accounts.js';
import { AuditController } from './audit.controller.js';
import { MeController } from './me.controller.js';
import { Passwords } from './passwords.js';
import { SessionsController } from './sessions.controller.js';
import { SignInLinksController } from './sign-in-links.controller.js';
import { TokensController } from './tokens.controller.js';

export const PEOPLE: Parts = {
  controllers: [
    AccountsController,
    AuditController,
    MeController,
    SessionsController,
    SignInLinksController,
    TokensController,
  ],
  providers: [Accounts, Passwords],
};
