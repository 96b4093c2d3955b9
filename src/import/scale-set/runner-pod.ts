import { posix } from 'node:path';
import { isStockImage } from '../../check/scale-set/spec';
import { compact, unless } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { named, osOf, variableIn } from '../../upstream';
import {
  containerModeOf,
  HOOK_VARIABLE,
  modeAdditions,
  REQUIRE_CONTAINER_VARIABLE,
  requiresJobContainer,
  RUNNER_IMAGE,
  RUNNER_SCRIPT,
} from '../../upstream/scale-set';
import { withLibraryDaemon } from '../common/daemon';
import { withoutAdditions } from '../common/fold';
import { Pod, podProps, withContainer, withoutVariables } from '../common/pod';
import { Call } from '../program/expression';

const CA_FOLDER = '/usr/local/share/ca-certificates';

/** The props for the chart's `template`, `containerMode` and `githubServerTLS`. */
export function runnerProps(template: Pod, reporter: Reporter, mode: any = {}, tls: any = {}): Record<string, unknown> {
  const image = named(template.spec?.containers, 'runner')?.image || RUNNER_IMAGE;
  const [containerMode, pod] = withMode(withoutAdditions(template, modeAdditions(mode.type, image)), mode, reporter);
  const { key, name } = tls.certificateFrom?.configMapKeyRef ?? {};
  const mountPath = tls.runnerMountPath && unless(posix.resolve('/', tls.runnerMountPath), CA_FOLDER);
  const caOptions = { key: unless(key, 'ca.crt'), mountInRunners: unless(!!tls.runnerMountPath, true), mountPath };

  const shortened = withContainer(pod, 'runner', (runner) => ({
    ...runner,
    image: unless(runner.image, RUNNER_IMAGE),
    command: commandOf(runner.command, !isStockImage(runner.image) || !!runner.args?.length),
  }));
  const { restartPolicy, ...spec } = shortened.spec!;
  const whole = { ...shortened, spec: { ...spec, restartPolicy: unless(restartPolicy, 'Never') } };
  // The library gives a Windows runner no command, so the one of the input has to stay.
  const kept =
    osOf(spec) === 'windows' ? withContainer(whole, 'runner', () => named(pod.spec!.containers, 'runner')) : whole;
  return {
    containerMode,
    caCertificate: name && new Call('CaCertificate.fromConfigMap', name, compact(caOptions)),
    ...podProps(kept, 'runner'),
  };
}

function commandOf(command: string[] | undefined, startsItself: boolean): string[] | undefined {
  if (command?.length) return unless(command, [RUNNER_SCRIPT]);
  return startsItself ? [] : undefined;
}

function withMode(pod: Pod, mode: any, reporter: Reporter): [Call | undefined, Pod] {
  if (mode.type !== 'dind') return mode.type ? withHookMode(pod, mode) : [undefined, pod];
  const [options, rest] = withLibraryDaemon(pod, reporter);
  return [new Call('ContainerMode.dind', options), rest];
}

export function foldKubernetesMode(pod: Pod): [{ type: 'kubernetes' | 'kubernetes-novolume' } | undefined, Pod] {
  const runner = named(pod.spec!.containers, 'runner')!;
  if (!named(runner.env, HOOK_VARIABLE)) return [undefined, pod];
  const work = named(pod.spec!.volumes, 'work');
  const type =
    work && containerModeOf({ containers: [runner] }) === 'kubernetes' ? 'kubernetes' : 'kubernetes-novolume';
  const claim = work?.ephemeral?.volumeClaimTemplate?.spec;
  const rest = withoutAdditions(pod, modeAdditions(type, runner.image ?? RUNNER_IMAGE, claim));
  const mode = { type, kubernetesModeWorkVolumeClaim: named(rest.spec!.volumes, 'work') ? undefined : claim } as const;
  return [mode, rest];
}

/** `mode` is the chart's `containerMode`, of one of the Kubernetes types. */
export function withHookMode(pod: Pod, mode: any): [Call, Pod] {
  const given = named(pod.spec!.containers, 'runner');
  const setting = variableIn(given, REQUIRE_CONTAINER_VARIABLE);
  const isOptional = !!setting && !requiresJobContainer(given);
  const { accessModes, ...claim } = mode.kubernetesModeWorkVolumeClaim ?? {};
  const options = compact({
    workVolumeClaim: compact({ accessModes: unless(accessModes, ['ReadWriteOnce']), ...claim }),
    requireJobContainer: unless(!isOptional, true),
    exposeSecretsToJobs: isOptional || undefined,
    additionalRoleRules: mode.kubernetesModeAdditionalRoleRules,
  });
  const factory = mode.type === 'kubernetes' ? 'kubernetes' : 'kubernetesNoVolume';
  const rest = withContainer(pod, 'runner', (runner) =>
    isOptional && !setting.valueFrom ? withoutVariables(runner, new RegExp(`^${REQUIRE_CONTAINER_VARIABLE}$`)) : runner,
  );
  return [new Call(`ContainerMode.${factory}`, options), rest];
}
