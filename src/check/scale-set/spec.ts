import { checkConnection } from './connection';
import * as k8s from '../../k8s';
import { checkRange, checkText, DNS_LABEL, OBJECT_NAME } from '../../rules/formats';
import { parseGitHubUrl } from '../../rules/github';
import { checkPodTemplate } from '../../rules/pod-template-rules';
import { byCode, elementAt, Path, show, within } from '../../rules/problem';
import { holdsCredential } from '../../rules/redact';
import {
  checkListenerPod,
  checkListKeys,
  checkRunnerLimits,
  checkRunnerPod,
  SCALE_SET_RULES,
} from '../../rules/scale-set-rules';
import { checkValue } from '../../rules/schema';
import { typesWith } from '../../rules/types';
import { isBlank, Where } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { missing } from '../../sources/wordings';
import { knownImageOf, named } from '../../upstream';
import { RUNNER_IMAGE, RUNNER_SCRIPT } from '../../upstream/scale-set';
import { CheckedRelease, POD_REFUSED } from '../checked';

const TYPES = typesWith({}, SCALE_SET_RULES);
const POD: Path = ['template', 'spec'];
const NO_LISTENER = 'the listener does not start, so no job runs';

/** Upstream's image, which has no entry point and is for Linux. */
export function isStockImage(image: string | undefined): boolean {
  return !image || knownImageOf(image) === 'github';
}

/** Checks the settings that the chart's values and an AutoscalingRunnerSet's spec both have, under the same keys. */
export function checkScaleSetSettings(settings: CheckedRelease['values'], reporter: Reporter): void {
  const { githubConfigUrl, githubConfigSecret, listenerMetrics, listenerTemplate } = settings;
  if (githubConfigUrl) {
    parseGitHubUrl(githubConfigUrl, reporter.rules('githubConfigUrl', 'the pool never registers'));
  } else {
    reporter.gap('githubConfigUrl', missing('there is no pool'));
  }
  if (githubConfigSecret && typeof githubConfigSecret === 'string') {
    checkSecretName(githubConfigSecret, !!(settings.keyVault || settings.vaultConfig), reporter);
  }

  const refuse = reporter.rules([], 'the pool is refused or its listener does not start');
  checkRunnerLimits(settings, refuse);
  for (const key of ['minRunners', 'maxRunners']) checkRange(settings[key], 0, Infinity, [key], refuse);
  if (settings.runnerGroup && !/^default$/i.test(settings.runnerGroup) && isRepository(githubConfigUrl)) {
    reporter.warning('runnerGroup', {
      code: 'runner-group',
      message: `(${show(settings.runnerGroup)}) is set on a repository's pool`,
      consequence: 'runner groups belong to organizations and enterprises, so GitHub may not find it',
      fix: 'remove it, or register with the organization',
    });
  }

  checkConnection(settings, reporter);
  if (listenerMetrics) {
    const unpublished = reporter.rules('listenerMetrics', 'nothing is published for it', 'warning', 'left out');
    const report = byCode('metric-buckets', reporter.rules('listenerMetrics', NO_LISTENER), unpublished);
    checkValue(listenerMetrics, 'scale-set.ListenerMetrics', TYPES, report);
  }
  if (settings.listenerConfig) {
    const report = reporter.rules('listenerConfig', NO_LISTENER);
    checkValue(settings.listenerConfig, 'scale-set.ListenerConfig', TYPES, report);
  }
  if (!isBlank(listenerTemplate)) checkListener(listenerTemplate, reporter);
}

/** It is never quoted, since a token or a key in place of the name is a common slip. */
function checkSecretName(name: string, isInVault: boolean, reporter: Reporter): void {
  const refuse = reporter.rules('githubConfigSecret', 'the controller finds no credentials');
  if (holdsCredential(name) || /^[\da-f]{40}$/.test(name)) {
    const fix = 'put it in a Secret, and give the name of that';
    refuse([], 'exposed-credentials', 'is a credential, not the name of a Secret', fix);
  } else if (!isInVault && !OBJECT_NAME.test(name)) {
    refuse([], 'invalid', 'is not a valid object name', OBJECT_NAME.fix, 'no such Secret can exist');
  }
}

function isRepository(url: string | undefined): boolean {
  return !!url && !!parseGitHubUrl(url, () => undefined)?.repository;
}

function checkListener({ metadata, spec }: k8s.PodTemplateSpec, reporter: Reporter): void {
  if (spec && !spec.containers) {
    const wording = missing('Kubernetes refuses the pool', 'add containers: [{name: listener}]', 'the library adds it');
    reporter.error('listenerTemplate.spec.containers', wording);
  }
  const report = reporter.rules('listenerTemplate', NO_LISTENER);
  checkValue(withListener({ metadata, spec }), 'k8s.PodTemplateSpec', TYPES, report);
  checkListKeys(spec ?? {}, within(report, 'spec'));
  checkListenerPod(spec ?? {}, reporter.rules('listenerTemplate.spec', 'it has no effect', 'warning', 'left out'));
}

/** A listener's template with the container that the controller adds. */
export function withListener({ metadata, spec }: k8s.PodTemplateSpec): k8s.PodTemplateSpec {
  const listed = spec?.containers ?? [];
  const containers = (named(listed, 'listener') ? listed : [...listed, { name: 'listener' }]).map((container) =>
    container.name === 'listener' ? { image: 'listener', ...container } : container,
  );
  return { metadata, spec: { restartPolicy: 'Never', ...spec, containers } };
}

/** Checks a runner's pod as Kubernetes gets it. Its lists must start with the user's elements, for paths to match. */
export function checkRunner(spec: k8s.PodSpec, metadata: k8s.ObjectMeta | undefined, reporter: Reporter): void {
  const index = spec.containers.findIndex(({ name }) => name === 'runner');
  const runner = spec.containers[index];
  const at = (field: string): Where => [...POD, 'containers', elementAt(runner, index), field];
  let isExplained = false;
  checkRunnerPod(spec, (path, ...problem) => {
    isExplained ||= path.includes('name');
    reporter.rules(POD, 'the pool cannot run its jobs')(path, ...problem);
  });
  if (!runner && !isExplained) {
    reporter.error([...POD, 'containers'], {
      code: 'runner-container',
      message: 'has no container named runner',
      consequence: 'the controller registers no other, so no job runs',
      fix: 'name the container that runs jobs "runner"',
    });
  }

  const isReplaced = "a list in the values replaces the chart's whole";
  if (runner && !runner.image) {
    const consequence = `${isReplaced}, so Kubernetes refuses every runner pod`;
    const fix = `set it, such as to ${RUNNER_IMAGE}`;
    reporter.error(at('image'), missing(consequence, fix, 'imported with the default image'));
  }
  if (runner && !runner.command?.length && !runner.args?.length) {
    const wording = { code: 'runner-container', message: 'is missing', fix: `set it to ["${RUNNER_SCRIPT}"]` } as const;
    if (isStockImage(runner.image)) {
      const consequence = `${isReplaced}, and this image does not start the runner itself, so every pod exits at once`;
      reporter.error(at('command'), { ...wording, consequence, repair: 'imported with the default command' });
    } else {
      const consequence = "every pod exits at once unless the image's own entry point starts the runner";
      reporter.warning(at('command'), { ...wording, consequence });
    }
  }
  if (isForWindows(spec) && runner && isStockImage(runner.image)) {
    reporter.error([...POD, spec.os ? 'os' : 'nodeSelector'], {
      code: 'unsupported',
      message: "asks for Windows, but the runner's image is for Linux",
      consequence: 'no runner pod starts',
      fix: 'give the runner a Windows image and command',
    });
  }
  const containers = spec.containers.map((one) =>
    one === runner ? { ...one, image: one.image || RUNNER_IMAGE } : one,
  );
  checkValue({ ...spec, containers }, 'k8s.PodSpec', TYPES, reporter.rules(POD, POD_REFUSED));
  checkPodTemplate({ metadata, spec }, reporter.rules('template', POD_REFUSED));
}

export function isForWindows(spec: k8s.PodSpec): boolean {
  return [spec.os?.name, spec.nodeSelector?.['kubernetes.io/os']].includes('windows');
}

export function checkCreatedMetadata(metadata: k8s.ObjectMeta | undefined, where: Where, reporter: Reporter): void {
  if (isBlank(metadata?.labels) || !isBlank(metadata?.annotations)) return;
  reporter.error(where, {
    code: 'controller-panic',
    message: 'has labels but no annotations',
    consequence: 'the controller panics on this pool',
    fix: 'add any annotation',
    repair: 'the library adds one',
  });
}

export function checkNamespace(namespace: string | undefined, where: Where, reporter: Reporter): void {
  checkText(namespace || undefined, DNS_LABEL, [], reporter.rules(where, 'no such namespace can exist'));
}
