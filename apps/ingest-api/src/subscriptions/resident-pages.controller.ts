// Mail software opens links to scan them, so only a POST ever changes anything.
import { Controller, Get, Param, Post, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { InputError, type Tags, emailSchema } from '#domain';
import { html, placeName, sourceName } from '#routing';
import { FORM, PageErrors, page, readForm } from '../http/page.js';
import { Route } from '../http/route.js';
import { Residents } from './residents.js';

const list = (sources: Tags[]) =>
  html`<ul>
    ${sources.map((tags) => html`<li>${placeName(tags)}</li>`)}
  </ul>`;
const button = (label: string) => html`<form method="post"><button>${label}</button></form>`;
const GONE = html`<p>This address gets no more alerts.</p>`;

@Controller()
@UseFilters(PageErrors)
export class ResidentPages {
  constructor(private readonly residents: Residents) {}

  @Get('subscribe')
  @Route("The residents' subscription page", { access: 'public' })
  async form(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const sources = await this.residents.offeredSources();
    const boxes = sources.map(
      (tags) =>
        html`<label
          ><input type="checkbox" name="source" value="${sourceName(tags)}" />
          ${placeName(tags)}</label
        >`,
    );
    const form = html`<p>
        Choose the places that you want to hear of. We will send a link to confirm your address, and
        you can unsubscribe at any time.
      </p>
      <form method="post">
        <fieldset>
          <legend>Places</legend>
          ${boxes}
        </fieldset>
        <label
          >Your email address <input type="email" name="email" autocomplete="email" required
        /></label>
        <button>Subscribe</button>
      </form>`;
    return page(reply, 'Get alerts by email', form);
  }

  @Post('subscribe')
  @Route('Take that form', { access: 'public', rawBody: FORM })
  async subscribe(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const form = await readForm(request);
    const ticked = new Set(form.getAll('source'));
    const sources = (await this.residents.offeredSources()).filter((tags) =>
      ticked.has(sourceName(tags)),
    );
    const { data: email } = emailSchema.safeParse(form.get('email')?.trim());
    if (sources.length === 0) throw new InputError('Go back, and tick at least one place.');
    if (!email) throw new InputError('Go back, and check the email address.');
    await this.residents.invite({ email, sources }, request, reply);
    return page(
      reply,
      'Check your mail',
      html`<p>Open the link that we are sending to ${email}. Until you do, nothing changes.</p>`,
    );
  }

  @Get('confirm/:token')
  @Route('The page behind a confirmation link', { access: 'public' })
  async askToConfirm(
    @Param('token') token: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const { sources } = await this.residents.invitation(token);
    return page(reply, 'Get alerts for these places?', html`${list(sources)}${button('Confirm')}`);
  }

  @Post('confirm/:token')
  @Route('Confirm', { access: 'public', rawBody: FORM })
  async confirm(
    @Param('token') token: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const sources = await this.residents.confirm(token);
    return page(
      reply,
      'You are subscribed',
      html`${list(sources)}
        <p>Each message has a link to unsubscribe.</p>`,
    );
  }

  @Get('unsubscribe/:token')
  @Route('The page behind an unsubscribe link', { access: 'public' })
  async askToLeave(
    @Param('token') token: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    return (await this.residents.subscriptionToEnd(token))
      ? page(reply, 'Stop these alerts?', button('Unsubscribe'))
      : page(reply, 'You are unsubscribed', GONE);
  }

  @Post('unsubscribe/:token')
  @Route('Unsubscribe, by that page or by RFC 8058', { access: 'public', rawBody: FORM })
  async leave(
    @Param('token') token: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    await this.residents.unsubscribe(token);
    return page(reply, 'You are unsubscribed', GONE);
  }
}
