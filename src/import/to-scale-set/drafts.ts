import { isWeekly, scheduleOf } from './schedule';
import { NO_EQUIVALENT, ScaleSetDraft } from './successor';
import { ScheduledOverride } from '../../apis/legacy';
import { CheckedObject } from '../../check/checked';
import * as k8s from '../../k8s';
import { splitLabels } from '../../rules/github';
import { show } from '../../rules/problem';
import { compact, unless } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { allContainers, named, TOKEN_KEY, variableIn, WORK_FOLDER } from '../../upstream';
import { DEFAULT_WORK_DIR } from '../../upstream/legacy';
import { dindOptions, SOCKET_VARIABLE, withLibraryDaemon } from '../common/daemon';
import { inlineAuth, secretAuth, serverOf, serverOfApi } from '../common/github';
import { Pod, withContainer, withoutVariables } from '../common/pod';
import { TrackedValues } from '../common/tracked-values';
import { garoPod, garoRegistration } from '../garo';
import { legacyMode, legacyParts, legacyTarget, runnerGroupOf } from '../legacy/pool';
import { autoscalerSettings } from '../legacy/scaling';
import { Call } from '../program/expression';

const BY_DEMAND = 'a scale set hears of each job from GitHub, and needs no metric, trigger or delay';

/** `controller` is the values of the legacy chart, if they are among the inputs. */
export function draftFromLegacyPool(
  pool: CheckedObject,
  autoscaler: CheckedObject | undefined,
  controller: any = {},
): ScaleSetDraft {
  const parts = legacyParts(pool);
  const { spec, config } = parts;
  const mode = legacyMode(parts);
  const workDir = config.peek('workDir') ?? DEFAULT_WORK_DIR;
  config.leave('workDir', `jobs run in ${WORK_FOLDER}, to which the app moves the mounts`);
  if (mode.isInRunner) config.leave('dockerdWithinRunnerContainer', 'the Docker daemon runs beside the runner');
  if (config.take('ephemeral') === false) config.leave('ephemeral', "a scale set's runner takes one job");
  spec.leave('volumeClaimTemplates', 'each runner gets a new volume of that kind, and none passes to the next');

  const moved = (container: k8s.Container): k8s.Container => ({
    ...container,
    volumeMounts: container.volumeMounts?.map((mount) =>
      `${mount.mountPath}/`.startsWith(`${workDir}/`)
        ? { ...mount, mountPath: WORK_FOLDER + mount.mountPath.slice(workDir.length) }
        : mount,
    ),
  });
  const isSidecar = mode.kind === 'dind' && !mode.isInRunner;
  const renamed = withContainer(mode.pod, 'docker', (own) => (isSidecar ? moved({ ...own, name: 'dind' }) : own));
  const volumes = [...(renamed.spec!.volumes ?? []), ...(spec.peek('volumeClaimTemplates') ?? []).map(asVolume)];
  const whole = withContainer({ ...renamed, spec: { ...renamed.spec, volumes } }, 'runner', moved);
  const [flags, pod] = isSidecar ? withLibraryDaemon(whole, spec.reporter) : [undefined, whole];

  const secret = config.take('githubAPICredentialsFrom.secretRef.name');
  const draft = {
    target: legacyTarget(config, serverOf(controller.githubEnterpriseServerURL)),
    auth: secret ? secretAuth(secret) : controllersAuth(controller.authSecret, pool.reporter),
    runnerLabels: unless(splitLabels(config.take('labels'))),
    runnerGroup: runnerGroupOf(config),
    limits: limitsOf(spec, autoscaler),
    containerMode: mode.kind
      ? new Call(`ContainerMode.${mode.kind}`, compact({ ...mode.options, ...flags }))
      : undefined,
    pod: { ...pod, spec: { ...pod.spec, volumes: [...volumes, ...implicitVolumes(pod, volumes, mode.kind)] } },
  };
  ['selector', 'serviceName'].forEach((key) => spec.leave(key, 'the controller finds its runners itself'));
  spec.leaveRest(NO_EQUIVALENT);
  return draft;
}

function asVolume({ metadata, spec }: k8s.PersistentVolumeClaim): k8s.Volume {
  return { name: metadata!.name!, ephemeral: { volumeClaimTemplate: { spec: spec! } } };
}

/** A legacy pod may mount volumes that only the legacy controller adds. */
function implicitVolumes({ spec }: Pod, volumes: k8s.Volume[], mode: string | undefined): k8s.Volume[] {
  const mounts = allContainers(spec!).flatMap(({ volumeMounts }) => volumeMounts ?? []);
  const missing = mounts.map(({ name }) => name).filter((name) => !named(volumes, name) && !(mode && name === 'work'));
  return [...new Set(missing)].map((name) => ({ name, emptyDir: {} }));
}

function controllersAuth(secret: any, reporter: Reporter): Call | undefined {
  if (!secret?.enabled || secret.github_basicauth_password) return undefined;
  if (secret.create) return inlineAuth(secret);
  const consequence = 'a scale set reads its Secret in its own namespace';
  reporter.note([], `the pool uses the controller's Secret ${show(secret.name)}`, consequence, 'copy the Secret there');
  return secretAuth(secret.name);
}

function limitsOf(pool: TrackedValues, autoscaler: CheckedObject | undefined): Record<string, unknown> {
  const replicas = pool.take('replicas') ?? 1;
  if (!autoscaler) return { minRunners: unless(replicas, 0), maxRunners: replicas };

  const settings = autoscalerSettings(autoscaler);
  const minRunners = settings.take('minReplicas');
  const overrides: ScheduledOverride[] = settings.take('scheduledOverrides') ?? [];
  overrides.forEach((override, index) => {
    if (!isWeekly(override)) {
      settings.leave(['scheduledOverrides', index], 'a schedule repeats daily or weekly, and has no end');
    }
  });
  const weekly = overrides.filter(isWeekly);
  const minRunnersSchedule = weekly.length ? scheduleOf(weekly, minRunners) : undefined;
  if (minRunnersSchedule) {
    const consequence = `it holds from now on, in the zone ${minRunnersSchedule.timeZone}`;
    const fix = 'name your own zone to follow summer time';
    settings.reporter.note('scheduledOverrides', 'becomes minRunnersSchedule', consequence, fix);
  }
  ['metrics', 'scaleUpTriggers', 'scaleDownDelaySecondsAfterScaleOut'].forEach((key) => settings.leave(key, BY_DEMAND));
  const limits = { minRunners: unless(minRunners, 0), maxRunners: settings.take('maxReplicas'), minRunnersSchedule };
  settings.leaveRest(NO_EQUIVALENT);
  return limits;
}

/** `operator` is the values of garo's chart, if they are among the inputs. */
export function draftFromGaroPool(pool: CheckedObject, operator: any = {}): ScaleSetDraft {
  const settings = new TrackedValues(pool.object.spec, pool.reporter.within('spec'));
  const own = garoPod(pool);
  const [registration, wired] = garoRegistration(own.pod, own.runner);
  const server = variableIn(own.runner, 'GH_API_ENDPOINT')?.value ?? operator.github?.apiEndpoint;
  const serverUrl = serverOfApi(server);
  const pod = withContainer(wired, 'runner', (runner) => withoutVariables(runner, /^(RUNNER_TOKEN|GH_API_ENDPOINT)$/));
  const [containerMode, rest] = withoutOwnDaemon(pod, settings);
  const hasUsualKey = settings.peek('tokenRef.key') === TOKEN_KEY;
  if (!hasUsualKey) settings.leave('tokenRef', 'a scale set reads a token only under the key github_token');

  settings.take('podTemplateSpec');
  const draft = {
    target: { serverUrl, organization: settings.take('organization'), repository: settings.take('repository') },
    auth: hasUsualKey ? secretAuth(settings.take('tokenRef').name) : undefined,
    ...registration,
    limits: { minRunners: unless(settings.take('minRunners'), 0), maxRunners: settings.take('maxRunners') },
    containerMode,
    pod: { ...rest, spec: { ...rest.spec, restartPolicy: undefined } },
  };
  settings.leave('podTemplateSpec.spec.restartPolicy', "a scale set's runner ends after its job");
  settings.leaveRest(NO_EQUIVALENT);
  return draft;
}

/** Replaces a Docker daemon that is wired up by hand, along with the volumes and variables that lead to it. */
function withoutOwnDaemon(pod: Pod, settings: TrackedValues): [Call | undefined, Pod] {
  const { containers = [], volumes } = pod.spec!;
  const daemon = containers.find(({ image }) => /(^|\/)docker:.*dind/.test(image ?? ''));
  if (!daemon) return [undefined, pod];
  const where = ['podTemplateSpec', 'spec', 'containers', containers.indexOf(daemon)];
  const consequence = "only its image, resources and flags are kept, not its volumes or the runner's DOCKER variables";
  settings.reporter.note(where, 'becomes ContainerMode.dind', consequence);

  const alone = withContainer(pod, daemon.name, () => undefined);
  const rest = withContainer(alone, 'runner', (runner) => ({
    ...withoutVariables(runner, SOCKET_VARIABLE),
    volumeMounts: runner.volumeMounts?.filter(({ name }) => !named(daemon.volumeMounts, name)),
  }));
  const users = allContainers(rest.spec!);
  const isUsed = ({ name }: k8s.Volume): boolean =>
    !named(daemon.volumeMounts, name) || users.some((one) => named(one.volumeMounts, name));
  return [
    new Call('ContainerMode.dind', dindOptions(daemon)),
    { ...rest, spec: { ...rest.spec, volumes: volumes?.filter(isUsed) } },
  ];
}
