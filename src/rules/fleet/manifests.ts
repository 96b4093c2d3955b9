import { checkJobPodScheduling, checkLimits } from './admission';
import { checkFleet } from './index';
import { Fleet } from '../../fleet/fleet';
import { DEPLOYMENT, SECRET } from '../../fleet/kinds';
import { isA, KubeObject } from '../../fleet/objects';
import { Finding } from '../finding';

/**
 * What is wrong among objects that go to one cluster, with nothing else in sight. Their findings have no commands.
 * Secrets are left out, since sources often hold stand-ins, and so is a Deployment whose namespace is set later.
 */
export function checkManifests(objects: readonly KubeObject[]): Finding[] {
  const known = objects.filter(
    (object) => !isA(object, SECRET) && (object.metadata.namespace || !isA(object, DEPLOYMENT)),
  );
  try {
    const fleet = new Fleet(known);
    const findings = [...checkFleet(fleet, () => ''), ...checkLimits(fleet), ...checkJobPodScheduling(fleet)];
    return findings.map(({ commands: _unused, ...finding }) => finding);
  } catch (error) {
    // An object of the user's own has a field of the wrong type, which is the API server's to report.
    if (error instanceof TypeError) return [];
    throw error;
  }
}
