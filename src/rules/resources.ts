import { Report, show } from './problem';

export const STANDARD_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+))([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;
const POWERS_OF_TEN: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** The amount that a quantity such as `500m` or `2Gi` stands for; `NaN` when it is not one. */
export function amountOf(quantity: string | number): number {
  if (typeof quantity === 'number') return quantity;
  const [, digits, suffix = ''] = QUANTITY.exec(quantity) ?? [];
  if (suffix.endsWith('i')) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(suffix[0]) + 1);
  return Number(suffix in POWERS_OF_TEN ? `${digits}e${POWERS_OF_TEN[suffix]}` : `${digits}${suffix}`);
}

/** The shortest quantity for an amount, in a form that the API server stores unchanged. */
export function quantityOf(amount: number): string {
  const thousandths = Math.round(amount * 1000);
  if (amount < 1e6 && thousandths % 1000) return `${thousandths}m`;
  const whole = Math.round(amount);
  const inUnits = (base: number, suffixes: string[]): string[] =>
    suffixes.flatMap((suffix, at) => (whole % base ** (at + 1) ? [] : `${whole / base ** (at + 1)}${suffix}`));
  const forms = [...inUnits(1024, ['Ki', 'Mi', 'Gi', 'Ti']), ...inUnits(1000, ['k', 'M', 'G', 'T']), `${whole}`];
  return forms.reduce((shortest, form) => (form.length < shortest.length ? form : shortest));
}

export function checkQuantity(quantity: string | number, report: Report): void {
  const amount = amountOf(quantity);
  if (!Number.isFinite(amount)) {
    report([], 'invalid', `(${show(quantity)}) is not a quantity`, 'write it like "500m", "2" or "4Gi"');
  } else if (amount < 0) {
    report([], 'out-of-range', `(${show(quantity)}) is negative`, 'use 0 or more');
  } else if (typeof quantity === 'number' && !Number.isSafeInteger(quantity)) {
    const message = `(${quantity}) is not a whole number, which a CRD refuses`;
    report([], 'wrong-type', message, `write it as the string "${quantity}"`);
  }
}
