// Serves the built dashboard. Its files hold no data, so they need no sign-in.
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Controller, Get, Param, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { DASHBOARD_PAGES } from '#domain';
import { Config } from '#platform';
import { html } from '#routing';
import { Route } from '../http/route.js';

const BUILT = fileURLToPath(new URL('../../../dashboard', import.meta.url));

@ApiExcludeController()
@Controller()
export class PagesController {
  constructor(private readonly config: Config) {}

  @Get(['', ...DASHBOARD_PAGES.flatMap((page) => [page, `${page}/*`])])
  @Route('The dashboard', { access: 'public' })
  async page(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const template = await readFile(join(BUILT, 'index.html'), 'utf8');
    const collector = this.config.env.STILLWELL_FARO_URL;
    // Mantine writes its theme into style elements.
    const nonce = randomBytes(16).toString('base64');
    const policy = [
      "default-src 'none'",
      "script-src 'self'",
      `style-src 'self' 'nonce-${nonce}'`,
      "img-src 'self' data:",
      `connect-src 'self'${collector ? ` ${new URL(collector).origin}` : ''}`,
      "base-uri 'none'",
      "form-action 'self'",
      "frame-ancestors 'none'",
    ];
    void reply.headers({
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy.join('; '),
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
    const settings = html`<meta name="stillwell" nonce="${nonce}" content="${collector ?? ''}" />`;
    return template.replace('</head>', () => `${settings.markup}</head>`);
  }

  @Get('assets/:name')
  @Route("The dashboard's scripts and styles", { access: 'public' })
  asset(@Param('name') name: string, @Res() reply: FastifyReply): void {
    // Each name holds a hash of its content.
    void reply.sendFile(name, join(BUILT, 'assets'), { immutable: true, maxAge: '1y' });
  }
}
