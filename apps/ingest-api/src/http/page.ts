// Plain pages, for people who arrive by a link in a message and have not signed in.
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { InputError, LIMITS } from '#domain';
import { type Html, html } from '#routing';
import { readBody } from './body.js';

export const FORM = 'application/x-www-form-urlencoded';

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy':
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
  // The address of the page is its password.
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

export function page(reply: FastifyReply, title: string, content: Html): string {
  void reply.headers(HEADERS);
  // prettier-ignore
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>${title} · Stillwell</title>
<style>
body { font: 17px/1.5 system-ui, sans-serif; max-width: 36rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
label { display: block; margin: .6rem 0 }
fieldset { margin: 1rem 0 }
input:not([type=checkbox]) { display: block; box-sizing: border-box; width: 100%; font: inherit; padding: .5rem }
button { font: inherit; padding: .6rem 1.4rem }
</style>
<h1>${title}</h1>
${content}
</html>`.markup;
}

export async function readForm(request: FastifyRequest): Promise<URLSearchParams> {
  return new URLSearchParams((await readBody(request, LIMITS.jsonBytes)).toString());
}

/** Shows a refusal as a page. Anything unexpected goes on to the server's own handler. */
@Catch(HttpException, InputError)
export class PageErrors implements ExceptionFilter {
  catch(error: HttpException | InputError, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    void reply
      .status(error instanceof HttpException ? error.getStatus() : 400)
      .send(page(reply, 'That did not work', html`<p>${error.message}</p>`));
  }
}
