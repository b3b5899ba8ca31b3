// Real servers on loopback, for Stillwell to send its messages to.
import { once } from 'node:events';
import { type ServerResponse, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

export interface Received {
  path: string;
  headers: Record<string, string>;
  raw: string;
  at: number;
}

/** `answer` may leave a request hanging. By default every request gets 204. */
export async function startReceiver(
  answer = (response: ServerResponse, _nth: number): unknown => response.writeHead(204).end(),
) {
  const requests: Received[] = [];
  const server = createServer((request, response) => {
    void text(request).then((raw) => {
      const headers = request.headers as Received['headers'];
      answer(response, requests.push({ path: request.url!, headers, raw, at: Date.now() }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`,
    requests,
    close(this: void) {
      server.close().closeAllConnections();
    },
  };
}

export interface Mail {
  to: string;
  subject: string;
  messageId: string;
  text: string;
}

/** Enough of MIME for one part of plain ASCII text. */
function parseMail(to: string, raw: string): Mail {
  const split = raw.indexOf('\r\n\r\n');
  const head = raw.slice(0, split).replace(/\r\n(?=[ \t])/g, '');
  const header = (name: string) => new RegExp(`^${name}: (.*)$`, 'im').exec(head)?.[1] ?? '';
  const body = raw.slice(split + 4);
  return {
    to,
    subject: header('subject'),
    messageId: header('message-id'),
    text:
      header('content-transfer-encoding') === 'quoted-printable'
        ? body
            .replaceAll('=\r\n', '')
            .replace(/=([\dA-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)))
        : body,
  };
}

/** `refusal` gives the SMTP code with which to turn an address away, if any. */
export async function startInbox(refusal = (_address: string): number | undefined => undefined) {
  const mails: Mail[] = [];
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS', 'AUTH'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onRcptTo({ address }, _, done) {
      const responseCode = refusal(address);
      done(responseCode && Object.assign(new Error('Not accepted'), { responseCode }));
    },
    onData(stream, { envelope }, done) {
      void text(stream).then((raw) => {
        mails.push(parseMail(envelope.rcptTo[0].address, raw));
        done();
      });
    },
  });
  // A sender that is killed resets its connection.
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
    mailTo: (address: string) => mails.filter(({ to }) => to === address),
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
