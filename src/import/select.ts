import { checkObject } from '../check/object';
import { checkRelease } from '../check/release';
import { PlacedFinding } from '../rules/finding';
import { severalClusters } from '../sources/clusters';
import { keysOf } from '../sources/data';
import { atLine, Reporter } from '../sources/findings';
import { isAbsent, isCredential, Release } from '../sources/helm/release';
import { Inputs } from '../sources/read';
import { Source, textAt } from '../sources/source';

const LEFT_OUT = 'it is not imported';
const MOST_NAMED = 5;

/**
 * What one app can be made from. A folder may hold templates, fragments and alternatives beside what is deployed; those
 * are left out with a warning. What the user named is never left out.
 */
export function selectInputs(inputs: Inputs, findings: PlacedFinding[]): Inputs {
  const isKept = (check: (own: PlacedFinding[]) => unknown): boolean => {
    const own: PlacedFinding[] = [];
    check(own);
    const unknown = own.find(
      ({ severity, blocks, code, path }) =>
        severity === 'warning' && (blocks || (code === 'unresolved-marker' && !isCredential(keysOf(path)))),
    );
    if (unknown) findings.push({ ...unknown, code: 'not-read', consequence: LEFT_OUT, blocks: false });
    return !unknown;
  };
  const releases = inputs.releases.filter(
    (release) => !release.origin.isFound || (isWhole(release, findings) && isKept((own) => checkRelease(release, own))),
  );
  const unread = inputs.objects.filter((object) => object.isFound && !isKept((own) => checkObject(object, own)));
  const names = new Set(unread.map(({ value }) => value.metadata?.name));
  const isLeftOut = (object: Source): boolean =>
    unread.includes(object) || (!!object.isFound && names.has(textAt(object, 'spec.scaleTargetRef.name') ?? ''));
  const objects = inputs.objects.filter((object) => !isLeftOut(object));

  const clusters = severalClusters(releases, objects);
  if (clusters) {
    const { source, paths } = clusters;
    const fix =
      paths.length > 1
        ? `import one cluster's folder or file at a time: ${paths.join(', ')}`
        : `give each cluster that ${paths[0]} deploys to a file of its own, and import those one at a time`;
    const message = 'these files are of several clusters, or of alternatives for one';
    const wording = { code: 'several-clusters', message, consequence: 'an app is for one cluster', fix } as const;
    new Reporter(findings, source).add('error', [], wording, true);
  }

  const { passedOver, leftOut } = inputs;
  if (passedOver.length) {
    const more = passedOver.length > MOST_NAMED ? ` and ${passedOver.length - MOST_NAMED} more` : '';
    const others = passedOver.length > 1 ? `, like ${passedOver.slice(1, MOST_NAMED).join(', ')}${more}` : '';
    const [message, fix] = [`shows no sign of runners${others}`, 'if it holds values, name their chart with --chart'];
    const wording = { code: 'not-imported', message, consequence: 'it is passed over', fix } as const;
    findings.push(atLine('note', passedOver[0], 0, wording));
  }
  // Where nothing is left, these say why.
  findings.push(...leftOut.map((note) => (releases.length ? note : { ...note, severity: 'warning' as const })));
  return { ...inputs, releases, objects };
}

function isWhole({ isVariant, origin, layers }: Release, findings: PlacedFinding[]): boolean {
  if (isVariant) {
    const message = 'holds other values for a chart that is imported with its usual ones';
    const fix = 'import this file by name';
    findings.push(atLine('warning', origin.entry!, 1, { code: 'not-read', message, consequence: LEFT_OUT, fix }));
    return false;
  }
  const unread = layers.filter(isAbsent).find(({ isUnread }) => isUnread);
  if (!unread) return true;
  new Reporter(findings, unread.reference).warning([], {
    code: 'not-read',
    message: `takes values from ${unread.what}, which cannot be read`,
    consequence: LEFT_OUT,
    fix: 'render that file first, or import these values by name with --release and --namespace',
  });
  return false;
}
