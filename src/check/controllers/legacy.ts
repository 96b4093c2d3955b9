import { checkImage, checkMounts, checkWorkload, EXITS, REFUSED } from './workload';
import { checkCaBundle } from '../../rules/certificates';
import {
  checkBudget,
  checkEnterpriseServer,
  checkLeaderElection,
  checkLogLevel,
  checkMetricsPort,
} from '../../rules/controller-rules';
import { checkDuration } from '../../rules/duration';
import { checkIngress, checkService } from '../../rules/exposure-rules';
import { checkText, IMAGE } from '../../rules/formats';
import { Report, within } from '../../rules/problem';
import { checkValue } from '../../rules/schema';
import { WIRE_TYPES } from '../../rules/types';
import { valueAt } from '../../sources/data';
import { missingCredential } from '../../sources/wordings';
import { APP_KEYS, TOKEN_KEY } from '../../upstream';
import { CREDENTIAL_KEYS, CREDENTIALS, EVENT_PORT, SIGNATURE_KEY, SIGNATURE_VARIABLE } from '../../upstream/legacy';
import { CheckedRelease } from '../checked';
import { checkInlineCredentials } from '../credentials';

export function checkLegacyController(checked: CheckedRelease): void {
  const { values, reporter } = checked;
  checkImage(checked);
  checkProgram(checked, [], 'metrics', values.webhookPort);
  checkMounts(checked, 'additionalVolumeMounts', 'additionalVolumes', ['tmp', 'cert', 'secret']);
  for (const key of ['syncPeriod', 'defaultScaleDownDelay']) {
    checkDuration(values[key], [key], reporter.rules([], EXITS), { positive: key === 'syncPeriod' });
  }
  checkLegacyCredentials(checked);
  checkInlineCredentials(values.authSecret, CREDENTIALS, reporter.within('authSecret'));
  const rivals = reporter.rules('enableLeaderElection', 'they undo each other');
  checkLeaderElection(values.enableLeaderElection, values.replicaCount, rivals);
  const unreached = reporter.rules('githubEnterpriseServerURL', 'the controller may not reach GitHub', 'warning');
  checkEnterpriseServer(values.githubEnterpriseServerURL || undefined, unreached);
  const { caBundle } = values.admissionWebHooks ?? {};
  if (caBundle) checkCaBundle(caBundle, reporter.rules('admissionWebHooks', 'no pool can be applied'));
  for (const server of ['githubWebhookServer', 'actionsMetricsServer']) checkServer(checked, server);

  if (!values.certManagerEnabled && !caBundle) {
    reporter.warning('certManagerEnabled', {
      code: 'certificate',
      message: 'is false with no admissionWebHooks.caBundle',
      consequence: 'the chart makes a new certificate each time it renders, which a GitOps tool sees as endless drift',
      fix: 'use cert-manager, or give your own certificate and its caBundle',
    });
  }
}

function hasVariable(env: unknown, wanted: string[]): boolean {
  const names: string[] = Array.isArray(env) ? env.map(({ name }) => name) : Object.keys(env ?? {});
  return names.some((name) => wanted.includes(name));
}

function checkLegacyCredentials({ values: { authSecret: secret = {}, env }, reporter }: CheckedRelease): void {
  const variables = CREDENTIAL_KEYS.map((key) => key.toUpperCase());
  if (hasVariable(env, variables)) return;
  if (!secret.enabled) {
    const fix = 'set it to true, or give GITHUB_TOKEN or the GITHUB_APP variables in env';
    reporter.gap('authSecret.enabled', {
      code: 'credentials',
      message: 'is false, and env has no credentials',
      consequence: EXITS,
      fix,
    });
  } else if (secret.create && !secret.github_token && !secret.github_basicauth_password) {
    const missing = APP_KEYS.filter((key) => !secret[key]);
    for (const key of missing.length === APP_KEYS.length ? [TOKEN_KEY] : missing) {
      reporter.gap(['authSecret', key], missingCredential(EXITS));
    }
  }
}

/** Checks the controller or one of its servers, whose keys are `at` a path and whose metrics at another. */
function checkProgram(checked: CheckedRelease, at: string[], metricsKey: string, ownPort: number): void {
  const [values, reporter] = [valueAt(checked.values, at), checked.reporter.within(at)];
  checkWorkload(values, reporter);
  checkLogLevel(values.logLevel || undefined, reporter.rules('logLevel', EXITS));

  // The chart prints an amount without quotes, and takes 0 for none.
  const { enabled, ...budget } = values.podDisruptionBudget ?? {};
  const amounts = Object.entries(budget).flatMap(([key, amount]) =>
    Number(amount) === 0 ? [] : [[key, Number(amount) || amount]],
  );
  if (enabled && amounts.length) {
    checkBudget(Object.fromEntries(amounts), reporter.rules('podDisruptionBudget', REFUSED));
  }

  const { port, proxy } = checked.values[metricsKey] ?? {};
  const inMetrics = checked.reporter.within(metricsKey);
  checkMetricsPort({ port, proxy: proxy?.enabled }, ownPort, inMetrics.rules('port', 'a process cannot listen'));
  const image = proxy?.enabled ? `${proxy.image?.repository}:${proxy.image?.tag}` : undefined;
  checkText(image, IMAGE, [], inMetrics.rules('proxy.image', 'the pod does not start'));
}

function checkServer(checked: CheckedRelease, name: string): void {
  const { values, reporter } = checked;
  const { enabled, secret = {}, service = {}, ingress, env } = values[name] ?? {};
  if (!enabled) return;
  checkProgram(checked, [name], name === 'actionsMetricsServer' ? 'actionsMetrics' : 'metrics', EVENT_PORT);
  checkInlineCredentials(secret, CREDENTIALS, reporter.within([name, 'secret']));
  if (secret.create && !secret[SIGNATURE_KEY] && !hasVariable(env, [SIGNATURE_VARIABLE])) {
    const wording = missingCredential(
      'the server takes events from anyone, unsigned',
      "set it to the secret of GitHub's webhook",
    );
    reporter.gap([name, 'secret', SIGNATURE_KEY], wording);
  }
  checkService(service, reporter.rules([name, 'service'], 'Kubernetes refuses the Service'));
  if (ingress?.enabled) checkOwnIngress(ingress, reporter.rules([name, 'ingress'], 'Kubernetes refuses the Ingress'));
}

function checkOwnIngress(
  { hosts = [], ingressClassName, annotations }: CheckedRelease['values'],
  report: Report,
): void {
  checkIngress({ hosts, ingressClassName: ingressClassName || undefined, annotations }, report);
  for (const [index, { paths = [], extraPaths = [] }] of hosts.entries()) {
    const inHost = within(report, 'hosts', index);
    if (!paths.length && !extraPaths.length) {
      inHost(['paths'], 'required', 'is empty', 'add {path: /, pathType: Prefix}');
    }
    for (const [at, path] of extraPaths.entries()) {
      checkValue(path, 'k8s.HTTPIngressPath', WIRE_TYPES, within(inHost, 'extraPaths', at));
    }
  }
}
