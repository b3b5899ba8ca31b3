import { type LookupAddress, lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { Injectable } from '@nestjs/common';
import ipaddr from 'ipaddr.js';
import { InputError } from '#domain';
import { Config } from './config.js';

const bare = (host: string) => host.replace(/^\[|\]$/g, '').toLowerCase();

/** Keeps webhooks off private networks, apart from those in STILLWELL_WEBHOOK_ALLOW. */
@Injectable()
export class WebhookPolicy {
  private readonly hosts = new Set<string>();
  private readonly ranges: ReturnType<typeof ipaddr.parseCIDR>[] = [];

  constructor(config: Config) {
    for (const entry of config.env.STILLWELL_WEBHOOK_ALLOW.map(bare)) {
      if (ipaddr.isValidCIDR(entry)) this.ranges.push(ipaddr.parseCIDR(entry));
      else if (ipaddr.isValid(entry))
        this.ranges.push([ipaddr.parse(entry), entry.includes(':') ? 128 : 32]);
      else if (/^[\w.-]+$/.test(entry)) this.hosts.add(entry);
      else
        throw new Error(
          `STILLWELL_WEBHOOK_ALLOW: "${entry}" is no host name, address or CIDR range. Give no scheme or port.`,
        );
    }
  }

  /** Checks a URL that holds an address. A name is checked by `lookup`, as the connection is made. */
  checkUrl(url: URL): void {
    const host = bare(url.hostname);
    if (ipaddr.isValid(host)) this.permitted(host, [{ address: host, family: 0 }]);
  }

  /** Resolves a name to its permitted addresses only, so that no later answer can slip through. */
  readonly lookup: LookupFunction = (host, options, callback) => {
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      let addresses: LookupAddress[];
      try {
        addresses = this.permitted(host, found);
      } catch (refusal) {
        return callback(refusal as Error, []);
      }
      if (options.all) callback(null, addresses);
      else callback(null, addresses[0].address, addresses[0].family);
    });
  };

  /** An early word for whoever subscribes. A name that does not resolve yet may do so later. */
  async checkNewUrl(url: URL): Promise<void> {
    const error = await new Promise((resolve) => this.lookup(bare(url.hostname), {}, resolve));
    if (error instanceof InputError) throw error;
  }

  private permitted(host: string, found: LookupAddress[]): LookupAddress[] {
    const addresses = found.filter(({ address }) => {
      const ip = ipaddr.process(address);
      const isAllowed = this.ranges.some(
        (range) => range[0].kind() === ip.kind() && ip.match(range),
      );
      return isAllowed || ip.range() === 'unicast' || this.hosts.has(bare(host));
    });
    if (addresses.length > 0) return addresses;
    throw new InputError(
      `${host} is a private address. To send webhooks there, add it to STILLWELL_WEBHOOK_ALLOW.`,
    );
  }
}
