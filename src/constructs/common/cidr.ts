import { isIP } from 'node:net';
import { Report, show } from '../../rules/problem';

interface Range {
  readonly width: number;
  readonly prefix: number;
  readonly address: bigint;
}

/** A single address is a range of one. */
export function asRange(text: string): string {
  return isIP(text) ? `${text}/${isIP(text) === 4 ? 32 : 128}` : text;
}

function parse(text: string): Range | undefined {
  const [, address = '', prefix] = /^([^/%]+)\/(0|[1-9]\d*)$/.exec(asRange(text)) ?? [];
  const width = isIP(address) === 4 ? 32 : 128;
  if (!isIP(address) || Number(prefix) > width) return undefined;
  const groups = width === 32 ? address.split('.').map((part) => Number(part).toString(16)) : groupsOf(address);
  const digits = groups.map((group) => group.padStart(width / 4 / groups.length, '0'));
  return { width, prefix: Number(prefix), address: BigInt(`0x${digits.join('')}`) };
}

function groupsOf(ipv6: string): string[] {
  // A URL spells an embedded IPv4 address in hexadecimal.
  const halves = new URL(`http://[${ipv6}]`).hostname.slice(1, -1).split('::');
  const [head, tail = []] = halves.map((half) => half.split(':').filter(Boolean));
  return [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
}

/** Whether every address of `inner` is in `outer`. */
export function covers(outer: string, inner: string): boolean {
  const [a, b] = [parse(outer), parse(inner)];
  return !!a && !!b && contains(a, b);
}

function contains(outer: Range, inner: Range): boolean {
  if (outer.width !== inner.width || outer.prefix > inner.prefix) return false;
  return outer.address / sizeOf(outer) === inner.address / sizeOf(outer);
}

function sizeOf({ width, prefix }: Range): bigint {
  return 2n ** BigInt(width - prefix);
}

/** The fewest ranges that hold all of `whole` but the `holes`. */
export function subtract(whole: string, holes: string[]): string[] {
  const parsed = holes.flatMap((hole) => parse(hole) ?? []);
  const rest = (range: Range): Range[] => {
    if (parsed.some((hole) => contains(hole, range))) return [];
    if (!parsed.some((hole) => contains(range, hole))) return [range];
    const lower = { ...range, prefix: range.prefix + 1 };
    return [lower, { ...lower, address: lower.address + sizeOf(lower) }].flatMap(rest);
  };
  return rest(parse(whole)!).map(textOf);
}

/** A URL gives an address its usual spelling. */
function textOf({ width, prefix, address }: Range): string {
  const groups = address.toString(16).padStart(32, '0').match(/.{4}/g)!;
  const { hostname } = new URL(`http://${width === 32 ? address : `[${groups.join(':')}]`}`);
  return `${hostname.replace(/^\[|]$/g, '')}/${prefix}`;
}

export function checkCidr(text: string, report: Report): void {
  const range = parse(text);
  if (!range) {
    const fix = 'write it like 10.0.8.0/24 or fd00:1::/64';
    report([], 'invalid', `(${show(text)}) is not an address or a range`, fix);
  } else if (covers('::ffff:0:0/96', text)) {
    report([], 'invalid', `(${show(text)}) is IPv4 in the form of IPv6`, 'write it as IPv4');
  } else if (range.address % sizeOf(range)) {
    const fix = `give the range's first address, or leave out /${range.prefix} for this one alone`;
    report([], 'invalid', `(${show(text)}) is in the middle of its range`, fix);
  }
}
