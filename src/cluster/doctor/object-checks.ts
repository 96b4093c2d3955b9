import { awaitsSecretsOperator } from './external-secret-checks';
import { Survey } from './survey';
import { isIssuedByCertManager } from './webhook-checks';
import { isPool } from '../../fleet/kinds';
import { Finding } from '../../rules/finding';
import { checkFleet } from '../../rules/fleet';

/** What the rules that all commands share find in the part of the fleet that the user asked about. */
export function checkObjects(survey: Survey): Finding[] {
  const asked = new Set([...survey.pools, ...survey.workloads]);
  const isInScope = ({ objects = [] }: Finding): boolean => {
    const pools = objects.filter((object) => isPool(object) && object.metadata.uid);
    if (pools.length) return pools.some((pool) => asked.has(pool));
    return objects.some(
      (object) => asked.has(object) || !survey.namespace || object.metadata.namespace === survey.namespace,
    );
  };
  // Another finding tells why the Secret was not made, and nobody should create it by hand.
  const isExplained = ({ code, objects = [] }: Finding): boolean =>
    code === 'secret-missing' &&
    (isIssuedByCertManager(survey, objects[0]) || awaitsSecretsOperator(survey, objects[0]));
  return checkFleet(survey.fleet, (...args) => survey.kubectl.command(...args)).filter(
    (finding) => isInScope(finding) && !isExplained(finding),
  );
}
