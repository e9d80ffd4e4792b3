import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const GLOBAL_V6 = ipaddr.parseCIDR('2000::/3');

/** The IPv4 address that an IPv6 one stands for, if it stands for one. */
function unwrap(text: string): Address {
  const address = ipaddr.process(text);
  return address.kind() === 'ipv6' && address.match(NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

export const bare = (hostname: string): string => hostname.toLowerCase().replace(/^\[|\]$|\.$/g, '');

/** Returns a test of whether a connection to `address`, which `hostname` resolved to, may be made. */
export function classifier(allowList: string): (hostname: string, address: string) => boolean {
  const hosts = new Set<string>();
  const ranges: [Address, number][] = [];
  for (const entry of allowList
    .split(',')
    .map((item) => bare(item.trim()))
    .filter(Boolean)) {
    if (ipaddr.isValidCIDR(entry)) ranges.push(ipaddr.parseCIDR(entry));
    else if (ipaddr.isValid(entry)) ranges.push([unwrap(entry), unwrap(entry).kind() === 'ipv4' ? 32 : 128]);
    else if (/^[\w.-]+$/.test(entry)) hosts.add(entry);
    else
      throw new Error(
        `FFAI_EGRESS_ALLOW holds "${entry}". Each entry is a host name, an address or a CIDR range, with no scheme or port.`,
      );
  }
  return (hostname, text) => {
    if (hosts.has(bare(hostname))) return true;
    const address = unwrap(text);
    if (ranges.some((range) => range[0].kind() === address.kind() && address.match(range))) return true;
    return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_V6));
  };
}
