import { expect } from 'vitest';
import { Visitor } from '../support/browser.js';
import { launchChromium } from '../support/chromium.js';

/** What a new user does first: runs the demo, ranks its readings, and opens the sign-in link. */
export async function expectMainJob(
  stillwell: (args: string) => Promise<string>,
  signInUrl: string,
): Promise<void> {
  expect(await stillwell('demo')).toMatch(/held[^]*SENT/);
  expect(await stillwell('rank --metric turbidity --top 3')).toMatch(/^3 +turbidity/m);
  expect(await stillwell('doctor')).toContain('No problems.');

  const browser = await launchChromium();
  try {
    const visitor = await Visitor.arrive(browser, new URL(signInUrl).origin);
    await visitor.page.goto(signInUrl);
    await visitor.see('Overview', 'heading');
    await visitor.page.goto('/alerts');
    await visitor.see('headwater');
  } finally {
    await browser.close();
  }
}
