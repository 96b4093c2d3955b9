import { elementAt, Report, within } from './problem';
import { Schema } from '../crd-gen/schema';
import { DEFINITIONS } from '../crds';
import { isKnownIn } from '../crds/older-core';

/** Reports the fields in a value of the named type that a controller built on Kubernetes 1.`minor` silently drops. */
export function checkFieldsKnownIn(
  minor: number,
  value: unknown,
  type: string,
  outer: Report,
  fix = 'remove it, or use a runner scale set',
): void {
  const cause = `is dropped, because this controller knows pods only as of Kubernetes 1.${minor}`;

  function visit(item: any, { $ref, items }: Schema, report: Report): void {
    if (items) {
      for (const [index, element] of item.entries()) visit(element, items, within(report, elementAt(element, index)));
    }
    if (typeof $ref !== 'string') return;
    for (const [name, schema] of Object.entries(DEFINITIONS[$ref].properties ?? {})) {
      if (item[name] === undefined || item[name] === null) continue;
      if (isKnownIn(minor, $ref, name)) {
        visit(item[name], schema, within(report, name));
      } else if (name !== 'restartPolicy') {
        report([name], 'dropped-field', cause, fix);
      } else {
        const consequence = "a sidecar would block the pod's start";
        report([name], 'dropped-field', cause, 'make it an ordinary container', consequence);
      }
    }
  }

  visit(value, { $ref: type }, outer);
}
