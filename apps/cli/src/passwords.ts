import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';

/** Asks for each in turn without showing it, or reads a line for each from a pipe. An option would show in `ps`. */
export async function askPasswords(...prompts: string[]): Promise<string[]> {
  const terminal = process.stdin.isTTY;
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output, terminal });
  const lines = reader[Symbol.asyncIterator]();
  const answers: string[] = [];
  for (const prompt of prompts) {
    if (terminal) process.stderr.write(`${prompt}: `);
    const line = await lines.next();
    if (terminal) process.stderr.write('\n');
    if (line.done) throw new Error(`no ${prompt.toLowerCase()} was given`);
    answers.push(line.value);
  }
  reader.close();
  return answers;
}
