import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { hasJobPods } from './names';
import { givenRunner, Pool, RUNNER } from './pool';
import * as k8s from '../../../k8s';
import { formatProblem, problemsOf, Report, within } from '../../../rules/problem';
import { checkAppScope, checkHookRights, checkServerLabels } from '../../../rules/start';
import { RUNNER_SCRIPT } from '../../../upstream/scale-set';
import { checkDrain } from '../../common/drain';
import { checkTemplateStarts, isApp, validateOrWarn } from '../../common/start-checks';
import { withContainer } from '../../common/with-container';

/** Refuses a pool whose pods Kubernetes takes, but which could never run a job. */
export function validateStart(construct: Construct, pool: Pool, template: k8s.PodTemplateSpec): void {
  // Without our scripts, which change nothing that these rules look at.
  const { command = [RUNNER_SCRIPT], lifecycle } = givenRunner(pool);
  const unscripted = withContainer(template, RUNNER, (runner) => ({ ...runner, command, lifecycle }));
  validateOrWarn(construct, (reports) => {
    checkTemplateStarts(unscripted, pool.maxRunners, reports);
    checkDrain(pool, pool.template, pool.isWindows, reports);
    if (isApp(pool.auth)) checkAppScope(pool.github._target, within(reports.warn, 'auth'));
    if (pool.runnerLabels?.length) checkServerLabels(pool.github._target, within(reports.warn, 'runnerLabels'));
    if (pool.mode === 'kubernetes' && !choosesNodes(template.spec!)) checkGpuNodes(pool, reports.refuse, reports.warn);
  });

  if (hasJobPods(pool.mode) || pool.template.spec!.serviceAccountName) return;
  const problems = problemsOf((report) => checkHookRights(template.spec!, within(report, 'template', 'spec')));
  // The program may yet give the account rights.
  const validate = (): string[] => (isGranted(construct, pool) ? [] : problems.map(formatProblem));
  if (problems.length) construct.node.addValidation({ validate });
}

function choosesNodes({ nodeSelector = {}, affinity, nodeName, runtimeClassName }: k8s.PodSpec): boolean {
  const isPlatform = (label: string): boolean => /^kubernetes\.io\/(os|arch)$/.test(label);
  return !Object.keys(nodeSelector).every(isPlatform) || !!(affinity?.nodeAffinity || nodeName || runtimeClassName);
}

function checkGpuNodes({ gpu, modeOptions }: Pool, refuse: Report, warn: Report): void {
  const problem = [
    'gpu-placement',
    "is for the job's pod, which has to go to its runner's node, and nothing sends the runner to one with a GPU",
    'set nodeSelector to a label of those nodes',
    'jobs fail on any other',
  ] as const;
  if (gpu) return refuse(['gpu'], ...problem);
  const device = Object.keys(modeOptions.jobPod?.resources?.limits ?? {}).find((name) => name.endsWith('/gpu'));
  if (device) warn(['containerMode', 'jobPod', 'resources', 'limits', device], ...problem);
}

/** Whether the app has a binding for the runners' account, besides those to the pool's own empty Role. */
function isGranted({ node }: Construct, { names }: Pool): boolean {
  return node.root.node
    .findAll()
    .filter((one): one is ApiObject => ApiObject.isApiObject(one) && one.kind.endsWith('RoleBinding'))
    .map((binding) => binding.toJson())
    .some(
      ({ subjects = [], roleRef }) =>
        roleRef?.name !== names.runnerRole && subjects.some(({ name }: k8s.Subject) => name === names.runnerAccount),
    );
}
