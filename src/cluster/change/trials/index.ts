import { tryObjects } from './objects';
import { tryPods } from './pods';
import { accessToApply, missingRights } from './rights';
import { NAMESPACE } from '../../../fleet/kinds';
import { identityOf, KubeObject, reference } from '../../../fleet/objects';
import { PlannedPod } from '../../../fleet/pods/templates';
import { FleetChange, warningOn } from '../../../rules/change/change';
import { changedCrds } from '../../../rules/change/crds';
import { Finding } from '../../../rules/finding';
import { Access, accessTo, denied } from '../../client/access';
import { Cluster } from '../../client/cluster';
import { definitionOf, servedAmong } from '../manifests';

// The API server judges what no rule can, so that its refusal comes before the first change and not halfway.

export interface Trial {
  readonly manifests: readonly KubeObject[];
  /** Those that kubectl is to apply. */
  readonly sent: readonly KubeObject[];
  /** Pools that a rule has refused. The guards would only refuse them again, in other words. */
  readonly refused: readonly KubeObject[];
  /** The rights that the steps need, beside those for applying. */
  readonly access: readonly Access[];
  /** Whether a user who may change none of the manifests is taken to ask on behalf of one who may. */
  readonly excusesReader?: boolean;
}

export async function tryOnServer(
  cluster: Cluster,
  change: FleetChange,
  { manifests, sent, refused, access, excusesReader }: Trial,
): Promise<{ findings: Finding[]; laterPods: PlannedPod[] }> {
  const { before } = change;
  const isRefused = new Set(refused.map(identityOf));
  const crds = changedCrds(before, sent).map(({ wanted }) => wanted);
  const hasNamespace = ({ metadata: { namespace } }: KubeObject): boolean =>
    !namespace || !before.lacks(reference(NAMESPACE, namespace));
  const candidates = sent.filter((object) => !isRefused.has(identityOf(object)));
  const tried = (await servedAmong(cluster, candidates)).filter(
    (object) => hasNamespace(object) && !definitionOf(object, crds),
  );
  const isTried = new Set(tried);
  const untried = candidates.filter((object) => !isTried.has(object));

  const [ofObjects, ofRights, ofPods] = await Promise.all([
    tryObjects(cluster, tried),
    accessToApply(cluster, before, manifests, sent, untried).then((more) =>
      missingRights(cluster, [...more, ...access]),
    ),
    tryPods(cluster, change, isRefused),
  ]);
  const findings = [...ofObjects, ...ofRights, ...ofPods.findings];
  const lacksRight = ({ code }: Finding): boolean => code === 'missing-right';
  if (excusesReader && findings.some(lacksRight) && (await mayChangeNone(cluster, manifests))) {
    const note = warningOn(
      [],
      'unchecked',
      'You may only read these objects, so the API server did not try the change.',
    );
    return { findings: [...findings.filter((finding) => !lacksRight(finding)), note], laterPods: [] };
  }
  return { findings, laterPods: ofPods.later };
}

async function mayChangeNone(cluster: Cluster, manifests: readonly KubeObject[]): Promise<boolean> {
  const wanted = await accessTo(cluster, 'patch', manifests);
  return (await denied(cluster, wanted)).length === wanted.length;
}
