import { RUNNER_DEPLOYMENT, RUNNER_SET } from './kinds';
import { FLAGS, SERVER_VARIABLE } from './programs';
import * as legacy from '../../apis/legacy';
import * as k8s from '../../k8s';
import { ChangedPool, ChangeRules, Difference, Effect, Inherited } from '../changes';
import { named } from '../pods';

/** A RunnerSet's hash covers the spec of the finished pod, which these fields go into, and none of its metadata. */
const IN_POD_OF_SET = [
  ...['enterprise', 'organization', 'repository', 'labels', 'group', 'ephemeral', 'image', 'workDir'],
  ...['dockerdWithinRunnerContainer', 'dockerEnabled', 'dockerMTU', 'dockerRegistryMirror'],
  ...['dockerVarRunVolumeSizeLimit', 'volumeSizeLimit', 'volumeStorageMedium'],
  ...['containerMode', 'workVolumeClaimTemplate', 'serviceAccountName'],
];

export function hasDockerSidecar(config: legacy.RunnerConfig): boolean {
  return (
    config.containerMode !== 'kubernetes' && config.dockerEnabled !== false && !config.dockerdWithinRunnerContainer
  );
}

function effectOf({ kind }: ChangedPool, { path: [part, field, inner] }: Difference): Effect {
  const replaces =
    kind === RUNNER_SET.kind
      ? IN_POD_OF_SET.includes(field) || (field === 'template' && inner === 'spec')
      : kind === RUNNER_DEPLOYMENT.kind && field === 'template';
  return part === 'spec' && replaces ? 'runners' : 'update';
}

/** A RunnerDeployment is hashed before the controller's defaults are filled in, and a RunnerSet after. */
function inheritedBy({ kind, spec }: ChangedPool): Inherited | undefined {
  if (kind === RUNNER_DEPLOYMENT.kind) return { effect: 'runners', flags: [FLAGS.commonLabels], variables: [] };
  if (kind !== RUNNER_SET.kind) return undefined;
  const pod: Partial<k8s.PodSpec> = spec.template?.spec ?? {};
  const imageOf = (container: string): string | undefined => named(pod.containers, container)?.image;
  const hasSidecar = hasDockerSidecar(spec);
  const isRead = {
    [FLAGS.runnerImage]: !spec.image && !imageOf('runner'),
    [FLAGS.pullSecret]: !pod.imagePullSecrets?.length,
    [FLAGS.dockerImage]: hasSidecar && !imageOf('docker'),
    [FLAGS.dockerGid]: hasSidecar,
    [FLAGS.registryMirror]:
      (hasSidecar || spec.dockerdWithinRunnerContainer) && spec.dockerRegistryMirror === undefined,
    [FLAGS.statusUpdateHook]: true,
    [FLAGS.runnerUrl]: !spec.githubAPICredentialsFrom,
  };
  const flags = Object.keys(isRead).filter((name) => isRead[name]);
  // The controller's release is in a variable of each pod.
  return { effect: 'runners', flags, variables: spec.githubAPICredentialsFrom ? [] : [SERVER_VARIABLE], release: true };
}

export const CHANGES: ChangeRules = {
  effectOf,
  inheritedBy,
  // An outdated StatefulSet is deleted outright, where an outdated RunnerReplicaSet is scaled down.
  jobsOnReplacing: ({ kind }) => (kind === RUNNER_SET.kind ? 'cancelled' : 'finish'),
  deletesGently: false,
};
