import { defaultDataDir, serverFile, tokenFile } from '../data-dir.js';

export interface Welcome {
  url: string;
  data: string;
  logFile: string;
  /** Left out when the user supplied the token. */
  generatedToken?: string;
}

export function welcomeJson({ url, data, logFile, generatedToken }: Welcome): string {
  return JSON.stringify({
    url,
    data,
    logFile,
    serverFile: serverFile(data),
    tokenFile: generatedToken ? tokenFile(data) : null,
    pid: process.pid,
  });
}

/** The token itself is shown only on a terminal, to keep it out of captured logs. */
export function welcomeText({ url, data, logFile, generatedToken }: Welcome): string {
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

  return `
Stillwell is running at ${url}

Sign in
  Token      ${signIn.token}
  CLI        ${signIn.cli}
  curl       curl -H "Authorization: Bearer ${signIn.bearer}" ${url}/api/v1/status
  Browser    ${url}/admin/queues (any user name, the token as password)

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
