/** A deep copy of plain data as cdk8s writes it: keys in order, and none that is unset. */
export function sortedCopy(value: any): any {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  if (Array.isArray(value)) return value.map(sortedCopy);
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined && value[key] !== null) copy[key] = sortedCopy(value[key]);
  }
  return copy;
}

/** The API server stores an empty list or mapping as none, which kubectl would report as a change on every apply. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length ? value : undefined;
}
