import { checkArgoCrds } from './argo';
import { checkAutoscalers } from './autoscalers';
import { Checked, CheckedObject, CheckedRelease } from './checked';
import { checkGaroTokens } from './controllers/garo';
import { checkRivalControllers, checkWatchedNamespaces } from './controllers/watched-namespaces';
import { checkDeployments } from './fleet';
import { checkPullSecrets } from './key-formats';
import { checkNamespaceLevels } from './namespace-levels';
import { checkObject } from './object';
import { poolsOf } from './pools';
import { checkRelease } from './release';
import { checkRivalPools } from './rivals';
import { checkControllerAccounts } from './scale-set/accounts';
import { checkScaleSetFleet } from './scale-set/fleet';
import { checkSecretAccess } from './secret-access';
import { checkStarts } from './start';
import { checkJobs } from './workflows';
import { groupBy } from '../manifests/values';
import { PlacedFinding } from '../rules/finding';
import { checkGaroOverlap, PrefixIndex } from '../rules/garo';
import { checkSelectorOverlap, LegacyPool, SelectorIndex, SYSTEM_LABEL } from '../rules/legacy';
import { formatPath } from '../rules/problem';
import { LEGACY_CONTROLLER } from '../sources/charts/legacy-controller';
import { inOrder, Reporter } from '../sources/findings';
import { isAbsent, isCredential, Release } from '../sources/helm/release';
import { Inputs, readInputs, ReadOptions } from '../sources/read';
import { deploymentOf, Source } from '../sources/source';
import { jobsOf } from '../sources/workflows/jobs';

export interface CheckResult {
  readonly findings: PlacedFinding[];
  readonly files: number;
  /** How many of the files that were named have nothing to do with runners. */
  readonly passedOver: number;
  /** How many releases, pools and autoscalers there were, switched off or not. */
  readonly checked: number;
}

/** Says what files really do under Helm or kubectl. */
export function checkFiles(paths: readonly string[], options: ReadOptions): CheckResult {
  const findings: PlacedFinding[] = [];
  const inputs = readInputs(paths, options, findings);
  const found = checkInputs(inputs, findings);
  const { releases, objects, others } = found;
  // `import` does without these: the constructs have their own, or the app puts right what they find.
  const pools = poolsOf(releases, objects);
  pools.forEach(checkPullSecrets);
  releases.forEach(checkArgoCrds);
  checkRivalControllers(releases);
  checkWatchedNamespaces(pools, releases);
  checkGaroTokens(objects, releases);
  checkNamespaceLevels(pools, releases, others);
  checkSecretAccess(pools, releases);
  checkRivalPools(pools);
  checkStarts(pools, found);
  checkDeployments(found, pools, findings);
  const jobs = pools.length ? [...jobsOf(inputs.workflows)] : [];
  checkJobs(jobs, pools, findings);
  inputs.undecided.forEach((choices) => checkUndecided(choices, findings));
  const checked = releases.length + objects.length + inputs.undecided.length + inputs.leftOut.length;
  const { files, passedOver } = inputs;
  const needsNoSystem = jobs.length > 0 && !jobs.some(({ labels }) => labels.some((label) => SYSTEM_LABEL.test(label)));
  const causes = findings.filter(({ code, isSymptom }) => !isSymptom && !(code === 'os-label' && needsNoSystem));
  return { findings: inOrder(causes, files), files: files.length, passedOver: passedOver.length, checked };
}

export function checkInputs(inputs: Inputs, findings: PlacedFinding[]): Checked {
  const releases = inputs.releases.map((release) => checkRelease(release, findings));
  releases.forEach(reportAbsentLayers);
  const objects: CheckedObject[] = [];
  const others: Source[] = [];
  for (const source of inputs.objects) {
    const checked = checkObject(source, findings);
    if (checked) objects.push(checked);
    else others.push(source);
  }

  checkScaleSetFleet(releases, objects, others);
  checkControllerAccounts(releases, objects, others);
  checkOverlaps(objects);
  const legacy = releases.filter(({ release }) => release.chart === LEGACY_CONTROLLER);
  return { releases, objects, others, autoscalers: checkAutoscalers(objects, legacy, others) };
}

function reportAbsentLayers({ release, reporter }: CheckedRelease): void {
  for (const { reference, what, at, isUnread } of release.layers.filter(isAbsent)) {
    if (isUnread || (at && isCredential(at))) continue;
    reporter.on(reference).warning([], {
      code: 'missing-values',
      message: `takes ${at ? at.join('.') : 'values'} from ${what}, which is not among these files`,
      consequence: 'what it sets is not seen',
      fix: 'give it too',
    });
  }
}

/** Pools of different files may be of different clusters, so each file is judged alone. */
function checkOverlaps(objects: CheckedObject[]): void {
  const sound = objects.filter(({ isSound }) => isSound);
  for (const group of groupBy(sound, ({ source }) => deploymentOf(source)).values()) {
    const [names, selectors] = [new PrefixIndex(), new SelectorIndex()];
    for (const { object, reporter } of group) {
      const report = reporter.rules([], 'neither pool scales as it should');
      if (object.kind === 'GithubActionRunner') {
        for (const other of names.add(object)) checkGaroOverlap(object, other, report);
      } else if (object.kind === 'RunnerDeployment' || object.kind === 'RunnerSet') {
        const pool = object as LegacyPool;
        const others = selectors.add(pool).filter(({ metadata }) => metadata.name !== pool.metadata.name);
        for (const other of others) checkSelectorOverlap(pool, other, report);
      }
    }
  }
}

export function askForChart(choices: Release[], findings: PlacedFinding[], severity: 'error' | 'warning'): void {
  new Reporter(findings, choices[0].origin)[severity]([], {
    code: 'unknown-chart',
    message: `these values could be for any of ${choices.map(({ chart }) => chart.name).join(', ')}`,
    consequence: severity === 'error' ? 'they cannot be imported' : 'only what is wrong for each of them is reported',
    fix: 'name the chart with --chart',
  });
}

function checkUndecided(choices: Release[], findings: PlacedFinding[]): void {
  askForChart(choices, findings, 'warning');
  const [first, ...rest] = choices.map((release) => {
    const own: PlacedFinding[] = [];
    checkRelease(release, own);
    return own;
  });
  const keyOf = ({ path, severity }: PlacedFinding): string => `${severity} ${formatPath(path)}`;
  const seen = rest.map((own) => new Set(own.map(keyOf)));
  for (const finding of first) if (seen.every((keys) => keys.has(keyOf(finding)))) findings.push(finding);
}
