// Real servers on loopback, for Stillwell to send its messages to.
import { once } from 'node:events';
import { type ServerResponse, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

export interface Received {
  path: string;
  headers: Record<string, string>;
  raw: string;
  at: number;
}

export type Answer = (response: ServerResponse, nth: number, request: Received) => unknown;

/** `answer` may leave a request hanging. By default every request gets 204. */
export async function startReceiver(
  answer: Answer = (response) => response.writeHead(204).end(),
  address = '127.0.0.1',
) {
  const requests: Received[] = [];
  const server = createServer((request, response) => {
    void text(request).then((raw) => {
      const headers = request.headers as Received['headers'];
      const received = { path: request.url!, headers, raw, at: Date.now() };
      answer(response, requests.push(received), received);
    });
  });
  await once(server.listen(0, address), 'listening');
  return {
    url: `http://${address}:${(server.address() as AddressInfo).port}/hook`,
    requests,
    close(this: void) {
      server.close().closeAllConnections();
    },
  };
}

/** `refusal` gives the SMTP code with which to turn an address away, if any. */
export async function startInbox(refusal = (_address: string): number | undefined => undefined) {
  const mails: { to: string; mail: ParsedMail }[] = [];
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS', 'AUTH'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onRcptTo({ address }, _, done) {
      const responseCode = refusal(address);
      done(responseCode && Object.assign(new Error('Not accepted'), { responseCode }));
    },
    onData(stream, { envelope }, done) {
      void simpleParser(stream, { keepCidLinks: true }).then((mail) => {
        mails.push({ to: envelope.rcptTo[0].address, mail });
        done();
      });
    },
  });
  // A sender that is killed resets its connection.
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
    mailTo: (address: string) => mails.filter(({ to }) => to === address).map(({ mail }) => mail),
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
