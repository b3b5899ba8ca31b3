import { Client } from '../client.js';
import { defaultDataDir, serverFile, tokenFile } from '../data-dir.js';
import { firstSignInLink } from '../sign-in-link.js';

export interface Welcome {
  url: string;
  data: string;
  logFile: string;
  /** Left out when the user supplied the token. */
  generatedToken?: string;
  /** Given until there is an admin account. */
  signInUrl?: string;
}

export async function firstSignInUrl(url: string, token: string): Promise<string | undefined> {
  return (await firstSignInLink(new Client({}, { url, token })))?.url;
}

export function welcomeJson({ url, data, logFile, generatedToken, signInUrl }: Welcome): string {
  return JSON.stringify({
    url,
    signInUrl: signInUrl ?? null,
    data,
    logFile,
    serverFile: serverFile(data),
    tokenFile: generatedToken ? tokenFile(data) : null,
    pid: process.pid,
  });
}

/** The token itself is shown only on a terminal, to keep it out of captured logs. */
export function welcomeText({ url, data, logFile, generatedToken, signInUrl }: Welcome): string {
  const signIn = generatedToken
    ? {
        token: process.stdout.isTTY
          ? `${generatedToken}\n             kept in ${tokenFile(data)}`
          : `kept in ${tokenFile(data)}`,
        cli: 'finds the token by itself',
        bearer: `$(cat ${quote(tokenFile(data))})`,
      }
    : {
        token: 'the STILLWELL_TOKEN that you set',
        cli: 'reads the same variable',
        bearer: '$STILLWELL_TOKEN',
      };
  // The other terminal may not have this one's variables.
  const isUsualPlace = data === defaultDataDir() && !process.env.STILLWELL_DATA;
  const settings = [
    isUsualPlace ? '' : `STILLWELL_DATA=${quote(data)} `,
    generatedToken ? '' : 'STILLWELL_TOKEN=... ',
  ].join('');

  const dashboard = signInUrl
    ? `${signInUrl}\n             works once, within an hour; "stillwell dashboard" prints another`
    : `${url}, or by the link that "stillwell dashboard" prints`;

  return `
Stillwell is running at ${url}

Sign in
  Dashboard  ${dashboard}
  Token      ${signIn.token}
  CLI        ${signIn.cli}
  curl       curl -H "Authorization: Bearer ${signIn.bearer}" ${url}/api/v1/status

Files
  Data       ${data}
  Log        ${logFile}
  psql URL   "databaseUrl" in ${serverFile(data)}

Next, in another terminal:
  ${settings}npx stillwell demo

Ctrl-C stops everything.`;
}

function quote(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`;
}
