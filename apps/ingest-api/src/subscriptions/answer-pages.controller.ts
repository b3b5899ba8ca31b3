// Acknowledging from a message. Mail software opens links to scan them, so only a POST changes anything.
import {
  Controller,
  ForbiddenException,
  Get,
  Param,
  Post,
  Req,
  Res,
  UseFilters,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Alert, DAY, InputError, LIMITS, acknowledgeRequestSchema } from '#domain';
import { details, headline, html } from '#routing';
import { Database, acknowledge, openMembers, ownerOf, placedAlerts } from '#storage';
import { FORM, PageErrors, page, readForm } from '../http/page.js';
import { Route } from '../http/route.js';
import { deadLink, linkedDelivery } from './ownership.js';

const LINK_MS = 7 * DAY;
const SHOWN_ALERTS = 50;

const awaitsAnswer = ({ state, acknowledged }: Alert) => state === 'firing' && !acknowledged;

function describe(alerts: Alert[], timeZone: string | null) {
  const sections = alerts.slice(0, SHOWN_ALERTS).map((alert) => {
    const kind = alert.state === 'firing' ? 'firing' : 'resolved';
    const lines = details({ kind, alert }, timeZone ?? undefined).map(
      (line) => html`<li>${line}</li>`,
    );
    return html`<h3>${headline({ kind, alert })}</h3>
      <ul>
        ${lines}
      </ul>`;
  });
  return html`${sections}${alerts.length > SHOWN_ALERTS && html`<p>And ${alerts.length - SHOWN_ALERTS} more.</p>`}`;
}

@Controller('answer/:token')
@UseFilters(PageErrors)
export class AnswerPages {
  constructor(private readonly db: Database) {}

  @Get()
  @Route('The page behind an acknowledgement link', { access: 'public' })
  async ask(
    @Param('token') token: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const { alerts, owner } = await this.open(token);
    const waiting = alerts.filter(awaitsAnswer);
    if (waiting.length === 0)
      return page(reply, 'Nothing needs an answer', describe(alerts, owner.timezone));
    const form = html`<form method="post">
      <input type="hidden" name="upTo" value="${waiting.at(-1)!.id}" />
      <label>Comment, if any <input name="comment" maxlength="${LIMITS.nameLength}" /></label>
      <button>Acknowledge${waiting.length > 1 && ` all ${waiting.length}`}</button>
    </form>`;
    return page(reply, 'Are you on it?', html`${form}${describe(waiting, owner.timezone)}`);
  }

  @Post()
  @Route('Acknowledge its alerts', { access: 'public', rawBody: FORM })
  async answer(
    @Param('token') token: string,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const { alerts, owner } = await this.open(token);
    const form = await readForm(request);
    const { data: answer } = acknowledgeRequestSchema.safeParse({
      comment: form.get('comment')?.trim() || undefined,
    });
    if (!answer)
      throw new InputError(
        `The comment must be plain text of up to ${LIMITS.nameLength} characters.`,
      );
    // An alert that came after the page was drawn has not been seen.
    const upTo = Number(form.get('upTo') ?? Infinity);
    const ids = alerts
      .filter((alert) => awaitsAnswer(alert) && alert.id <= upTo)
      .map(({ id }) => id);
    await this.db.transaction((tx) => acknowledge(tx, ids, owner.name, answer));
    const title = ids.length > 0 ? 'Acknowledged' : 'Nothing needs an answer';
    return page(reply, title, describe((await this.open(token)).alerts, owner.timezone));
  }

  /** The message's alerts and the rest of their incident, so that the first page can answer for a whole rack. */
  private async open(token: string) {
    const { db } = this;
    const stored = await linkedDelivery(db, 'answer', token, LINK_MS);
    const { body, delivery } = stored;
    if (body.type !== 'news') throw deadLink();
    const owner = await ownerOf(db, stored.subscriptionId);
    if (!owner.mayAnswer)
      throw new ForbiddenException('Your role does not let you acknowledge alerts.');
    const incidents = new Set(body.notices.map(({ incident }) => incident));
    const companions = (await openMembers(db, stored)).filter(({ incident, hold }) =>
      incident === null ? hold === null : incidents.has(incident),
    );
    const placed = await placedAlerts(db, [
      ...delivery.alertIds,
      ...companions.map(({ alertId }) => alertId),
    ]);
    return { alerts: placed.map(({ alert }) => alert), owner };
  }
}
