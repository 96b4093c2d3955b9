import { LegacyPoolProps } from './pool-props';
import * as k8s from '../../k8s';
import { LegacyPool } from '../../rules/legacy';
import { NAME_LABEL } from '../../upstream/legacy';
import { PLAIN_JOB_POD, Tenant } from '../common/admission';
import { JobPods } from '../common/job-access';
import { mergeTemplates } from '../common/merge';
import { PodTemplate } from '../common/pod-template';

const SUFFIX = { RunnerDeployment: 'deployment', RunnerSet: 'set' };

export function stemOf(kind: LegacyPool['kind'], name: string): string {
  return `${name}-${SUFFIX[kind]}`;
}

export function jobPodsOf(
  { kind, name }: { kind: LegacyPool['kind']; name: string },
  props: LegacyPoolProps,
  runner: PodTemplate,
): JobPods {
  const hasJobPods = props.containerMode?._kind === 'kubernetes';
  const reportsStatus = props.controller.statusUpdateHook ? 'runners report their status to the API server' : undefined;
  return {
    stem: stemOf(kind, name),
    podSelector: { [NAME_LABEL[kind]]: name },
    hasJobPods,
    jobAccount: hasJobPods ? undefined : runner.spec!.serviceAccountName,
    obstacle: hasJobPods
      ? ['under the legacy controller', 'use a RunnerScaleSet, or another container mode']
      : undefined,
    serverUrl: props.github._target.serverUrl,
    proxy: props.proxy,
    registryMirrors: props.containerMode?._options.registryMirrors,
    pods: [runner],
    callsApiServer: reportsStatus,
  };
}

/** The pods of one job, with what the controller adds that a namespace's limits judge. */
export function podsPerJob(
  props: LegacyPoolProps & { volumeClaimTemplates?: k8s.PersistentVolumeClaim[] },
  runner: PodTemplate,
  workClaim: k8s.PersistentVolumeClaimSpec | undefined,
): Tenant['perJob'] {
  const mode = props.containerMode?._kind;
  const name = props.dockerdWithinRunnerContainer ? 'runner' : 'docker';
  const privileged = !runner.spec!.securityContext?.seLinuxOptions;
  const daemon = mode === 'dind' ? [{ name, securityContext: { privileged } }] : [];
  const claims = [workClaim, ...(props.volumeClaimTemplates ?? []).map(({ spec }) => spec)];
  const volumes = claims.flatMap((spec, index) =>
    spec ? { name: `claim-${index}`, ephemeral: { volumeClaimTemplate: { spec } } } : [],
  );
  return {
    runner: mergeTemplates({ spec: { containers: daemon, volumes } }, runner),
    job: mode === 'kubernetes' ? PLAIN_JOB_POD : undefined,
  };
}
