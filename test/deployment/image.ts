// Carries out the Dockerfile without Docker. A stage is a directory, and this machine is the base image.
import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { copyCheckout, shell } from './checkout.js';

/** Under root, the image's user is played by nobody. */
export const USER = process.getuid!() === 0 ? { uid: 65534, gid: 65534 } : userInfo();

export interface Image {
  root: string;
  env: Record<string, string>;
  /** Relative to the root. */
  workdir: string;
  user?: string;
  entrypoint: string[];
}

/** Moves the image's own absolute paths under its root. */
export const within = (root: string, text: string) =>
  text.replace(/(?<![\w.}])\/(app|secrets|usr\/local\/bin)\b/g, `${root}/$1`);

/** Our .dockerignore leaves out everything, and then names what to keep. */
function isInContext(path: string): boolean {
  const kept = readFileSync('.dockerignore', 'utf8').matchAll(/^!(.*)/gm);
  return (
    !path.endsWith('.test.ts') && [...kept].some(([, name]) => `${path}/`.startsWith(`${name}/`))
  );
}

export async function buildImage(directory: string): Promise<Image> {
  const context = join(directory, 'context');
  copyCheckout(context, isInContext);
  const steps = readFileSync('Dockerfile', 'utf8')
    .replaceAll('\\\n', '')
    .matchAll(/^([A-Z]+) (.*)/gm);

  let image!: Image;
  for (const [, step, text] of steps) {
    const words = text.split(' ');
    if (step === 'FROM') {
      image = { root: join(directory, words[2] ?? 'image'), env: {}, workdir: '/', entrypoint: [] };
    } else if (step === 'WORKDIR') {
      image.workdir = text;
      mkdirSync(join(image.root, text), { recursive: true });
    } else if (step === 'COPY') {
      const stage = /^--from=(.*)/.exec(words[0])?.[1];
      const [target, ...sources] = words.slice(stage ? 1 : 0).reverse();
      const to = join(image.root, resolve(image.workdir, target));
      for (const source of sources) {
        const into = target.endsWith('/') ? join(to, source.split('/').at(-1)!) : to;
        const from = join(stage ? join(directory, stage) : context, source);
        cpSync(from, into, { recursive: true, verbatimSymlinks: true });
      }
    } else if (step === 'RUN') {
      // This machine's own Postgres programs stand in for the packages.
      if (text.startsWith('apt-get')) continue;
      const script = within(image.root, text).replace(
        '-o node -g node',
        `-o ${USER.uid} -g ${USER.gid}`,
      );
      await shell(script, { cwd: join(image.root, image.workdir) });
    } else if (step === 'ENV') {
      Object.assign(image.env, Object.fromEntries(words.map((word) => word.split('='))));
    } else if (step === 'USER') image.user = text;
    else if (step === 'ENTRYPOINT') image.entrypoint = JSON.parse(text);
    else if (!['EXPOSE', 'CMD'].includes(step)) throw new Error(`${step} is not carried out here`);
  }
  chmodSync(directory, 0o755);
  return image;
}

export function editEntrypoint({ root, entrypoint }: Image, edit: (text: string) => string): void {
  const path = join(root, 'usr/local/bin', entrypoint[0]);
  writeFileSync(path, edit(within(root, readFileSync(path, 'utf8'))));
}
