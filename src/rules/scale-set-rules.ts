import { checkText, checkUnique, HTTP_URL, keysSet, OBJECT_NAME } from './formats';
import { containersOf } from './pod-rules';
import { Path, Report, show } from './problem';
import { each, orElse, ruleFor, uniqueBy } from './rule-table';
import { Rule } from './schema';
import { suggest, suggestOrList } from './suggest';
import { AutoscalingRunnerSetSpec, ListenerMetrics, ProxyConfig, ProxyServerConfig } from '../apis/scale-set';
import * as k8s from '../k8s';
import { DROPPED_FROM_LISTENER, LISTENER_METRICS, POOL_LABELS, RUNNER_SCRIPT } from '../upstream/scale-set';

const LONGEST_LABEL = 255;

/** A fork of the listener may publish more. A name that is, or is close to, one of upstream's is taken to mean that. */
function isOwnMetric(name: string): boolean {
  const known = Object.values(LISTENER_METRICS).flatMap(({ names }) => names);
  return !known.includes(name) && /^[a-z_:][\w:]*$/i.test(name) && !suggest(name, known);
}

function checkListenerMetrics(metrics: ListenerMetrics, report: Report): void {
  for (const kind of ['counters', 'gauges', 'histograms'] as const) {
    const { names, labels: known } = LISTENER_METRICS[kind];
    for (const [name, { labels }] of Object.entries(metrics[kind] ?? {})) {
      checkUnique(labels, (label) => label, [kind, name, 'labels'], report);
      if (isOwnMetric(name)) continue;
      if (!names.includes(name)) {
        report([kind, name], 'listener-metric', `is not one of the listener's ${kind}`, suggestOrList(name, names));
      }
      for (const label of labels.filter((text) => ![...known, ...POOL_LABELS].includes(text))) {
        const message = `has ${show(label)}, which would stay empty`;
        report([kind, name, 'labels'], 'listener-metric', message, suggestOrList(label, known));
      }
    }
  }
  for (const [name, { buckets }] of Object.entries(metrics.histograms ?? {})) {
    if (buckets?.some((bound, index) => index > 0 && bound <= buckets[index - 1])) {
      const message = 'do not rise, which crashes the listener';
      report(['histograms', name, 'buckets'], 'metric-buckets', message, 'sort them and remove repeats');
    }
  }
}

function checkProxyServer({ url, credentialSecretRef }: ProxyServerConfig, report: Report): void {
  if (!url) report(['url'], 'required', 'is missing', "give the proxy's address");
  const fix = 'write it as http://host:port, and put any credentials in the Secret that credentialSecretRef names';
  checkText(url, { ...HTTP_URL, fix }, ['url'], report);
  checkText(credentialSecretRef, OBJECT_NAME, ['credentialSecretRef'], report);
}

function checkProxy({ http, https, noProxy }: ProxyConfig, report: Report): void {
  if (!http && !https) report([], 'required', 'names no proxy', 'set https, http or both');
  noProxy?.forEach((entry, index) => {
    if (!/^\S+$/.test(entry) || entry.includes('://')) {
      const fix = 'write it like .example.com or 10.0.0.0/8';
      report(['noProxy', index], 'invalid', `(${show(entry)}) is not a host`, fix);
    }
  });
}

/** Rules for the parts of an AutoscalingRunnerSet. */
export const SCALE_SET_RULES: Record<string, Rule> = {
  'scale-set.ListenerMetrics': checkListenerMetrics,
  'scale-set.ProxyServerConfig': checkProxyServer,
  'scale-set.ProxyConfig': checkProxy,
};

/** The CRD takes a minimum above the maximum, and the listener then never starts. */
export function checkRunnerLimits(limits: { minRunners?: number; maxRunners?: number }, report: Report): void {
  const { minRunners = 0, maxRunners } = limits;
  if (typeof maxRunners === 'number' && minRunners > maxRunners) {
    const message = `(${minRunners}) exceeds maxRunners (${maxRunners})`;
    report(['minRunners'], 'min-above-max', message, 'lower the first or raise the second');
  }
}

/** Checks the names that go to GitHub. The controller puts the first two into URLs without escaping them. */
export function checkScaleSetNames(spec: AutoscalingRunnerSetSpec, report: Report): void {
  const check = (name: string | undefined, path: Path, breaksUrl?: RegExp, fix = ''): void => {
    if (typeof name !== 'string') return;
    const [character] = breaksUrl?.exec(name) ?? [];
    if (!name || name.length > LONGEST_LABEL) {
      report(path, 'too-long', name ? `has ${name.length} characters` : 'is empty', `use 1 to ${LONGEST_LABEL}`);
    } else if (name !== name.trim() || /\p{Cc}/u.test(name)) {
      report(path, 'invalid', `(${show(name)}) has a control character, or a space at one end`, 'remove it');
    } else if (character) {
      const message = `(${show(name)}) has "${character}", which breaks the controller's search for it in GitHub`;
      report(path, 'github-name', message, fix);
    }
  };
  check(spec.runnerScaleSetName, ['runnerScaleSetName'], /[&#%;]/, 'use another name, and this one as a label');
  check(spec.runnerGroup, ['runnerGroup'], /[&#+;]|%(?![\da-f]{2})/i, 'percent-encode it, as in R%26D for R&D');
  spec.runnerScaleSetLabels?.forEach((label, index) => check(label, ['runnerScaleSetLabels', index]));
}

const checkExitCodes: Rule = ({ exitCodes }: k8s.ContainerRestartRule, report) =>
  checkUnique(exitCodes?.values, (code) => code, ['exitCodes', 'values'], report);
const KEYED_IN_CONTAINER = each(
  ruleFor<k8s.Container>({ env: uniqueBy('name'), restartPolicyRules: each(checkExitCodes) }),
);

/** A Pod takes these lists with a key twice, and the CRD of a scale set does not. */
export const checkListKeys = orElse(
  'Kubernetes refuses the pool',
  ruleFor<k8s.PodSpec>({
    hostAliases: uniqueBy('ip'),
    imagePullSecrets: (secrets: k8s.LocalObjectReference[], report) =>
      checkUnique(secrets, ({ name }) => name ?? '', [], report),
    containers: KEYED_IN_CONTAINER,
    initContainers: KEYED_IN_CONTAINER,
  }),
);

/** Checks the spec of a runner's pod for what the controller needs of it. */
export function checkRunnerPod(spec: k8s.PodSpec, report: Report): void {
  for (const [{ name, command = [], args = [] }, path] of containersOf(spec)) {
    if (name !== 'runner' && [...command, ...args].includes(RUNNER_SCRIPT)) {
      const message = `(${show(name)}) would get no registration`;
      report([...path, 'name'], 'runner-container', message, 'call the container "runner"');
    }
  }
  checkListKeys(spec, report);
  if (spec.restartPolicy === 'Always') {
    const message = '("Always") keeps a runner from ending after its job';
    report(['restartPolicy'], 'runner-container', message, 'use Never or OnFailure');
  }
}

/** For a runner whose hooks run jobs in pods of their own. */
export function checkHookToken({ automountServiceAccountToken }: k8s.PodSpec, report: Report): void {
  if (automountServiceAccountToken !== false) return;
  report(['automountServiceAccountToken'], 'conflict', '(false) keeps the runner from creating job pods', 'remove it');
}

export function checkListenerPod(spec: Partial<k8s.PodSpec>, report: Report): void {
  for (const key of keysSet(spec).filter((name) => DROPPED_FROM_LISTENER.includes(name))) {
    report([key], 'no-effect', "is not copied to the listener's pod by the controller", 'remove it');
  }
}
