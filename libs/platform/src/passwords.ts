import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

// One of OWASP's equivalent settings, at 32 MiB a hash.
const COST = { N: 2 ** 15, r: 8, p: 3 };

function derive(password: string, salt: string, cost: typeof COST): Promise<Buffer> {
  return new Promise((resolve, reject) =>
    // The same accented letter is spelled differently by different keyboards.
    scrypt(
      password.normalize('NFKC'),
      salt,
      32,
      { ...cost, maxmem: 256 * cost.N * cost.r },
      (error, key) => (error ? reject(error) : resolve(key)),
    ),
  );
}

/** Names its own cost, so that the cost can rise later. */
export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  const key = await derive(password, salt, COST);
  return ['scrypt', COST.N, COST.r, COST.p, salt, key.toString('base64url')].join('$');
}

/** Takes as long without a hash, so that the time does not tell which names exist. */
export async function isPassword(password: string, hash: string | undefined): Promise<boolean> {
  if (!hash) return hashPassword(password).then(() => false);
  const [, N, r, p, salt, key] = hash.split('$');
  const given = await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(given, Buffer.from(key, 'base64url'));
}
