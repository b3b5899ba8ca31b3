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
body { margin: 0; padding: 1rem; font: 17px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; background: light-dark(#f6f8f9, #14191e) }
main, footer { box-sizing: border-box; max-width: 34rem; margin: 0 auto; padding: 1rem 1.5rem }
main { margin-top: 4vh; border: 1px solid #8884; border-top: 4px solid #0b7285; border-radius: 8px; background: light-dark(#fff, #1a2026) }
footer { font-size: .85rem; color: light-dark(#5a646e, #a0abb4) }
h1 { margin: .5rem 0; font-size: 1.5rem; font-weight: 600 }
label { display: block; margin: .6rem 0 }
fieldset { margin: 1rem 0; border: 1px solid #8886; border-radius: 8px }
input[type=checkbox] { width: 1.2rem; height: 1.2rem; margin-right: .4rem; vertical-align: -.2rem; accent-color: #0b7285 }
input:not([type=checkbox]) { display: block; box-sizing: border-box; width: 100%; padding: .5rem; border: 1px solid #888; border-radius: 8px; font: inherit }
button { margin: .6rem 0; padding: .6rem 1.4rem; border: 0; border-radius: 8px; background: #0b7285; color: #fff; font: inherit; font-weight: 600; cursor: pointer }
</style>
<main>
<h1>${title}</h1>
${content}
</main>
<footer>Stillwell</footer>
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
