import { Survey } from './survey';
import { Crd, versionsOf } from '../../crd-gen/crd';
import { fieldPath, placesIn } from '../../crd-gen/walk';
import { crdsOf } from '../../crds';
import { someOf, unique } from '../../fleet/collections';
import { Controller } from '../../fleet/controllers';
import { CRD, resourceOf } from '../../fleet/kinds';
import { reference } from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { FACTS, FAMILIES, minorOf, releaseOfTag } from '../../upstream';
import { NEWEST_MINOR } from '../../upstream/scale-set';

export function* checkCrds(survey: Survey): Generator<Finding> {
  for (const family of FAMILIES) {
    const controllers = survey.controllers.filter((controller) => controller.family === family);
    if (!controllers.length) continue;
    const pinned = controllers.find(isDescribed);
    const missing = FACTS[family].KINDS.filter((kind) => !survey.snapshot.serves(kind));
    if (missing.length) {
      yield {
        code: 'crd-missing',
        severity: 'error',
        subject: `CustomResourceDefinition ${missing.map(resourceOf).join(', ')}`,
        message: `The cluster does not serve ${missing.map(({ kind }) => kind).join(', ')}, without which the ${family} controller exits.`,
        ...installation(survey, pinned ?? controllers[0], pinned !== undefined),
      };
    }
    if (pinned) yield* checkFields(survey, pinned);
  }
}

/** The CRDs of an older release lack pod fields that ours have, and are none the worse for it. */
function isDescribed({ family, version }: Controller): boolean {
  const known = [minorOf(FACTS[family].DEFAULT_VERSION), ...(family === 'scale-set' ? [NEWEST_MINOR] : [])];
  return known.includes(minorOf(releaseOfTag(version)));
}

function* checkFields(survey: Survey, controller: Controller): Generator<Finding> {
  const stale = crdsOf(controller.family, releaseOfTag(controller.version)).flatMap((ours) => {
    const live = survey.fleet.find(reference(CRD, ours.metadata.name));
    const fields = live ? fieldsLacking(live as unknown as Crd, ours) : [];
    return fields.length ? { name: ours.metadata.name, fields } : [];
  });
  if (!stale.length) return;
  yield {
    code: 'crd-stale',
    severity: 'error',
    subject: `CustomResourceDefinition ${stale.map(({ name }) => name).join(', ')}`,
    message: `The schema is older than the controller (${controller.version}), so the API server drops ${someOf(unique(stale.flatMap(({ fields }) => fields)))}. Helm never upgrades CRDs.`,
    ...installation(survey, controller, true),
  };
}

function installation(
  survey: Survey,
  { family, version }: Controller,
  isPinned: boolean,
): Pick<Finding, 'fix' | 'commands'> {
  if (!isPinned) return { fix: `Apply the CRDs of the controller's own release (${version ?? 'unknown'}).` };
  const release = releaseOfTag(version);
  const option = minorOf(release) === minorOf(FACTS[family].DEFAULT_VERSION) ? '' : ` --release ${release}`;
  return {
    fix: 'Apply the CRDs of this release. Stored pools are kept.',
    commands: [`actions-runners crd print ${family}${option} | ${survey.kubectl.command('apply', '-f', '-')}`],
  };
}

/** The outermost fields of `ours` that `live` would prune. */
function fieldsLacking(live: Crd, ours: Crd): string[] {
  const [version] = versionsOf(ours);
  const liveRoot = versionsOf(live).find(({ name }) => name === version.name)?.schema?.openAPIV3Schema;
  if (!liveRoot) return [];
  const known = new Map(
    placesIn(liveRoot)
      .filter(isField)
      .map((place) => [fieldPath(place), place.schema]),
  );
  return placesIn(version.schema!.openAPIV3Schema!)
    .filter(({ keyword }) => keyword === 'properties')
    .filter((place) => {
      const parent = known.get(fieldPath(place.parent!));
      return parent && !parent['x-kubernetes-preserve-unknown-fields'] && !known.has(fieldPath(place));
    })
    .map(fieldPath);
}

function isField({ keyword }: { keyword?: string }): boolean {
  return !keyword || ['properties', 'items', 'additionalProperties'].includes(keyword);
}
