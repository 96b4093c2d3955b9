import { isForWindows } from './spec';
import * as k8s from '../../k8s';
import { byCode, elementAt, show } from '../../rules/problem';
import { checkHookToken } from '../../rules/scale-set-rules';
import { checkValue } from '../../rules/schema';
import { WIRE_TYPES } from '../../rules/types';
import { hasWorkVolume, isKubernetesMode } from '../../sources/charts/scale-set';
import { isBlank } from '../../sources/data';
import { missing } from '../../sources/wordings';
import { named, RUNNER_USER } from '../../upstream';
import { modeAdditions, RUNNER_IMAGE, tlsAdditions, withAddedMounts } from '../../upstream/scale-set';
import { CheckedRelease, POD_REFUSED } from '../checked';

const CLAIM = 'containerMode.kubernetesModeWorkVolumeClaim';

/** The pod as the chart renders it, but with the chart's parts last. Reports the parts that clash with the user's. */
export function renderedPod({ values, reporter }: CheckedRelease): k8s.PodSpec {
  const spec: k8s.PodSpec = { containers: [], ...values.template.spec };
  const mode = values.containerMode?.type;
  const image = named(spec.containers, 'runner')?.image || RUNNER_IMAGE;
  const parts = [modeAdditions(mode, image), tlsAdditions(values.githubServerTLS)];

  const joined = <T extends { name: string }>(list: 'volumes' | 'initContainers', own: T[] = [], added: T[]): T[] => {
    own.forEach((element, index) => {
      if (element.name === 'work' || !named(added, element.name)) return;
      reporter.error(['template', 'spec', list, elementAt(element, index)], {
        code: 'reserved-volume',
        message: 'is added by the chart as well',
        consequence: POD_REFUSED,
        fix: 'remove it, or remove containerMode and write the whole pod',
        repair: "imported as a change to the library's own",
      });
    });
    const filled = own.map((element) => (list === 'volumes' ? element : { ...named(added, element.name), ...element }));
    return [...filled, ...added.filter(({ name }) => !named(own, name))];
  };
  const containers = spec.containers.map((container, index) => {
    if (mode === 'dind' && container.name === 'dind') {
      reporter.error(['template', 'spec', 'containers', elementAt(container, index)], {
        code: 'overridden',
        message: 'has no effect',
        consequence: 'the chart drops it and runs its own Docker daemon',
        fix: 'remove containerMode and write the whole pod',
        repair: 'imported as the settings of the Docker daemon',
      });
      return { name: 'dropped-dind', image };
    }
    return parts.reduce(withAddedMounts, container);
  });
  // The sources of the chart's volumes are checked at the keys that they come from.
  const volumes = parts.flatMap((part) => part.volumes).map(({ name }): k8s.Volume => ({ name }));
  const helpers = parts[0].initContainers.map((container) => ({ ...container, image: RUNNER_IMAGE }));
  return {
    ...spec,
    containers,
    volumes: joined('volumes', spec.volumes, volumes),
    initContainers: joined('initContainers', spec.initContainers, helpers),
  };
}

export function checkContainerMode(checked: CheckedRelease): void {
  const { values, reporter } = checked;
  const mode = values.containerMode?.type;
  if (mode && isForWindows(values.template.spec)) {
    reporter.error('containerMode.type', {
      code: 'unsupported',
      message: `(${show(mode)}) needs Linux, but the pod asks for Windows`,
      consequence: 'no runner pod starts',
      fix: 'remove containerMode, or run on Linux',
    });
  }
  if (mode === 'dind') checkDind(checked);
  if (isKubernetesMode(values)) checkKubernetesMode(checked);
}

function checkDind({ values, reporter }: CheckedRelease): void {
  const unreached = { proxy: values.proxy?.https, githubServerTLS: values.githubServerTLS?.certificateFrom };
  for (const [key] of Object.entries(unreached).filter(([, isSet]) => isSet)) {
    reporter.warning(key, {
      code: 'docker-unreached',
      message: 'does not reach the Docker daemon',
      consequence: 'image pulls that need it fail',
      fix: 'remove containerMode and write the whole pod',
      repair: 'the library gives it to the daemon too',
    });
  }
}

function checkKubernetesMode({ values, reporter }: CheckedRelease): void {
  const spec: k8s.PodSpec = values.template.spec;
  const runner = named(spec.containers, 'runner');
  checkHookToken(spec, reporter.rules('template.spec', 'every container job fails'));
  const devices = Object.keys(runner?.resources?.limits ?? {}).filter((name) => /\/gpu/.test(name));
  if (devices.length) {
    const at = elementAt(runner, spec.containers.indexOf(runner!));
    reporter.warning(['template', 'spec', 'containers', at, 'resources'], {
      code: 'job-pod-resources',
      message: `gives ${show(devices[0])} to the runner`,
      consequence: 'container jobs run in pods of their own, which get none',
      fix: "ask for it in the jobs' pod: a hook template under Helm, or jobPod in the library",
    });
  }
  if (values.containerMode.type !== 'kubernetes' || hasWorkVolume(values)) return;

  const claim = values.containerMode.kubernetesModeWorkVolumeClaim;
  const fix = 'give accessModes and resources.requests.storage';
  const repair = "imported with the library's default, 10Gi and ReadWriteOnce";
  if (isBlank(claim)) {
    reporter.error(CLAIM, missing('Kubernetes refuses every runner pod', fix, repair));
  } else {
    const report = byCode(
      'required',
      reporter.rules(CLAIM, POD_REFUSED, 'error', repair),
      reporter.rules(CLAIM, POD_REFUSED),
    );
    checkValue({ spec: claim }, 'k8s.PersistentVolumeClaimTemplate', WIRE_TYPES, (path, ...problem) =>
      report(path.slice(1), ...problem),
    );
  }
  // Host-path provisioners make a folder that any user can write to.
  const isOnHost = /host-?path|local-path/.test(claim?.storageClassName ?? '');
  const mayOwnVolume = isOnHost || spec.initContainers?.length || runner?.securityContext?.runAsUser === 0;
  if (spec.securityContext?.fsGroup === undefined && !mayOwnVolume) {
    reporter.warning('template.spec.securityContext.fsGroup', {
      code: 'work-volume-owner',
      message: 'is missing',
      consequence: 'with most storage classes the runner cannot write to its work volume',
      fix: `set it to the runner's group, ${RUNNER_USER}`,
      repair: 'the library sets it',
    });
  }
}
