import { CRD, POOL_KINDS, SCALE_SET } from '../../../fleet/kinds';
import { groupOf, identityOf, isA, isTerminating, KubeObject, titlesOf } from '../../../fleet/objects';
import { PlannedPod } from '../../../fleet/pods/templates';
import { Cluster, Log } from '../../client/cluster';
import { describeHazard } from '../hazard';
import { definitionOf, servedAmong } from '../manifests';
import { Ownership } from '../ownership';
import { checkScaleSets } from '../scale-set-guards';
import { checkOwners } from './claims';
import { Handover, planHandover } from './handover';
import { checkKinds, checkNamespaces, checkNeeds } from './prerequisites';
import { pruningHazards, schemaDiffers } from './pruning';
import { rehearse } from './rehearsal';
import { checkRights } from './rights';
import { refusedFor, Verdict } from './verdict';
import { checkPods } from '../trials/pods';

export interface Intent {
  /** Who owns the objects that exist. */
  readonly ownership: readonly Ownership[];
  /** Whether to take over what is someone else's. */
  readonly adopt: boolean;
}

export interface Clearance extends Handover {
  /** The server can judge these only once their namespaces, accounts and classes are applied. */
  readonly laterPods: readonly PlannedPod[];
}

/** Changes nothing. Throws every problem that it finds, as one error. */
export async function preflight(
  cluster: Cluster,
  objects: readonly KubeObject[],
  report: Log,
  { ownership, adopt }: Intent,
): Promise<Clearance> {
  const verdict: Verdict = { problems: [], warnings: [] };
  checkOwners(ownership, adopt, verdict);
  await checkKinds(cluster, objects, verdict);
  const absentNamespaces = await checkNamespaces(cluster, objects, verdict);

  const crds = objects.filter((object) => isA(object, CRD));
  const live = ownership.map((found) => found.live);
  const liveCrds = new Map(live.filter((object) => isA(object, CRD)).map((crd) => [crd.metadata.name, crd]));
  const changed = crds.filter(
    (crd) => liveCrds.has(crd.metadata.name) && schemaDiffers(liveCrds.get(crd.metadata.name)!, crd),
  );
  const judgeable = (await servedAmong(cluster, objects)).filter(
    (object) => !absentNamespaces.has(object.metadata.namespace!) && !definitionOf(object, changed),
  );
  // The guards would only refuse these pools again, in other words.
  const refused = new Set((await checkScaleSets(cluster, objects, verdict, adopt)).map(identityOf));
  await rehearse(
    cluster,
    judgeable.filter((object) => !refused.has(identityOf(object))),
    verdict,
  );
  await checkRights(cluster, objects, judgeable, ownership, verdict);
  await checkNeeds(cluster, objects, absentNamespaces, verdict);
  checkNotTerminating(live, verdict);
  const laterPods = await checkPods(cluster, objects, verdict);

  const handover = await planHandover(cluster, objects, verdict);
  for (const crd of changed) {
    const statusIsRewritten = handover.changesVersion && crd.spec.group === groupOf(SCALE_SET);
    const hazards = await pruningHazards(cluster, liveCrds.get(crd.metadata.name)!, crd, statusIsRewritten);
    verdict.problems.push(...hazards.map(describeHazard));
  }

  for (const warning of verdict.warnings) report(`warning: ${warning}`);
  if (verdict.problems.length) throw refusedFor(verdict.problems);
  return { ...handover, laterPods };
}

/** kubectl would report success, and the object would then vanish. */
function checkNotTerminating(live: readonly KubeObject[], verdict: Verdict): void {
  const leaving = live.filter((object) => isA(object, CRD, ...POOL_KINDS) && isTerminating(object));
  if (!leaving.length) return;
  verdict.problems.push(
    `${titlesOf(leaving)} is being deleted; wait until it is gone. "actions-runners doctor" shows what holds it.`,
  );
}
