import { ChangeRule, FleetChange } from './change';
import { checkCrdFields } from './crds';
import { checkDeletionsFinish } from './deletions';
import { checkBeingDeleted, checkFoundationsStay, checkNamespaces } from './places';
import { checkScaleSetEdits, checkScaleSetsPassedOn, checkScopeEdits } from './scale-sets';
import { identityOf } from '../../fleet/objects';
import { Finding, KubectlLine } from '../finding';
import { checkFleet } from '../fleet';

const RULES: ChangeRule[] = [
  checkNamespaces,
  checkBeingDeleted,
  checkScaleSetsPassedOn,
  checkScaleSetEdits,
  checkScopeEdits,
  checkCrdFields,
  checkFoundationsStay,
  checkDeletionsFinish,
];

/**
 * Judges a change: by the rules on a change, and by the rules on a fleet as the change will leave it. `found` is what
 * only the caller could find. Where two findings of one code concern one object, the first counts.
 */
export function checkChange(change: FleetChange, kubectl: KubectlLine, found: readonly Finding[] = []): Finding[] {
  const sources = [found, fleetFindings(change, kubectl), RULES.flatMap((rule) => [...rule(change, kubectl)])];
  const said = new Set<string>();
  return sources.flatMap((findings) => {
    const fresh = findings.filter((finding) => !keysOf(finding).some((key) => said.has(key)));
    for (const key of fresh.filter(isError).flatMap(keysOf)) said.add(key);
    return fresh;
  });
}

export function isError({ severity }: Finding): boolean {
  return severity === 'error';
}

/** A finding that was there already, and whose objects the change does not touch, is left to `doctor`. */
function fleetFindings({ before, after, changed, deleted }: FleetChange, kubectl: KubectlLine): Finding[] {
  if (!changed.length && !deleted.length) return [];
  const touched = new Set(changed.map(identityOf));
  const findings = checkFleet(after, kubectl);
  const earlier = new Set(findings.length ? checkFleet(before, kubectl).flatMap(keysOf) : []);
  const isConcerned = (finding: Finding): boolean =>
    keysOf(finding).some((key) => !earlier.has(key)) || !!finding.objects?.some((one) => touched.has(identityOf(one)));
  // Pools may be applied before their first controller, since they lose nothing by waiting for it.
  const isEarly = ({ code, objects = [] }: Finding): boolean =>
    code === 'no-controller' && objects.every((object) => !before.watchersOf(object).length);
  return findings
    .filter(isConcerned)
    .map((finding) => (isEarly(finding) ? { ...finding, severity: 'warning' } : finding));
}

function keysOf({ code, objects = [] }: Finding): string[] {
  return objects.map((object) => `${code} ${identityOf(object)}`);
}
