import { LegacyControllerProps } from './controller-props';
import { CONTROLLER_AUTH } from './credentials';
import { METRICS_PORT, ProcessOptions } from './process';
import { Server } from './server';
import {
  checkEnterpriseServer,
  checkLeaderElection,
  checkLogLevel,
  checkMetricsPort,
  checkServiceName,
} from '../../rules/controller-rules';
import { checkDuration } from '../../rules/duration';
import { checkIngress, checkService } from '../../rules/exposure-rules';
import { checkText, checkTexts, DNS_LABEL, HTTP_URL, IMAGE, OBJECT_NAME } from '../../rules/formats';
import { Report, within } from '../../rules/problem';
import { variableIn, selects } from '../../upstream';
import { EVENT_PORT, SIGNATURE_VARIABLE } from '../../upstream/legacy';
import { checkAuthSecret, checkControllerProps, isInline } from '../common/controller';
import { checkServiceMonitor } from '../common/monitors';
import { mainContainerOf } from '../common/pod-props';

export const ADMISSION_PORT = 9443;

/** What the props come to. */
interface Resolved {
  readonly name: string;
  readonly selector: Record<string, string>;
  readonly servers: Server[];
}

export function checkLegacyController(props: LegacyControllerProps, resolved: Resolved, report: Report): void {
  const { runnerDefaults: runners = {}, leaderElection = true, replicas = 1 } = props;
  checkControllerProps(props, resolved.name, 'manager', report);
  checkProcess(resolved.name, props, props.admissionWebhook?.port ?? ADMISSION_PORT, report);
  checkGitHub(props, report);
  checkText(props.watchNamespace, DNS_LABEL, ['watchNamespace'], report);
  checkDuration(props.syncPeriod, ['syncPeriod'], report, { positive: true });
  checkDuration(props.scaleDownDelay, ['scaleDownDelay'], report);

  for (const key of ['image', 'dockerImage'] as const) checkText(runners[key], IMAGE, ['runnerDefaults', key], report);
  checkText(runners.dockerRegistryMirror, HTTP_URL, ['runnerDefaults', 'dockerRegistryMirror'], report);
  checkTexts(runners.imagePullSecrets, OBJECT_NAME, ['runnerDefaults', 'imagePullSecrets'], report);

  checkText(props.leaderElectionId, OBJECT_NAME, ['leaderElectionId'], report);
  checkLeaderElection(leaderElection, replicas, within(report, 'leaderElection'));
  if (!leaderElection && props.leaderElectionId) {
    report(['leaderElectionId'], 'no-effect', 'does nothing while leaderElection is false', 'remove one of them');
  }

  const selectors = [resolved.selector];
  for (const server of resolved.servers) {
    checkServer(server, selectors, within(report, server.prop));
    selectors.push(server.selector);
  }
}

function checkGitHub(props: LegacyControllerProps, report: Report): void {
  const { auth, serverUrl, apiProxy = {} } = props;
  checkAuthSecret(props, isInline(auth), report);
  const { env, envFrom, command } = mainContainerOf(props, 'manager');
  const hasOwn = env?.some(({ name }) => /^GITHUB_(TOKEN|APP_PRIVATE_KEY|BASICAUTH_PASSWORD)$/.test(name));
  if (!auth && !hasOwn && !envFrom?.length && !command) {
    const message = 'is missing, and the controller exits without credentials even if every pool has its own';
    report(['auth'], 'credentials', message, CONTROLLER_AUTH.fix);
  }

  checkEnterpriseServer(serverUrl, within(report, 'serverUrl'));
  for (const [key, url] of Object.entries(apiProxy)) checkText(url, HTTP_URL, ['apiProxy', key], report);
  if (serverUrl && Object.keys(apiProxy).length) {
    report(['apiProxy'], 'no-effect', 'is ignored by the controller when serverUrl is set', 'remove one of them');
  }
}

/** `ownPort` is where the process takes requests. */
function checkProcess(name: string, options: ProcessOptions, ownPort: number, report: Report): void {
  const { port = METRICS_PORT, proxy = true, proxyImage, serviceMonitor } = options.metrics ?? {};
  checkServiceName(name, report);
  checkMetricsPort({ port, proxy }, ownPort, within(report, 'metrics', 'port'));
  checkText(proxyImage, IMAGE, ['metrics', 'proxyImage'], report);
  if (proxyImage && !proxy) {
    report(['metrics', 'proxyImage'], 'no-effect', 'does nothing while proxy is false', 'remove one of them');
  }
  if (serviceMonitor) checkServiceMonitor(serviceMonitor, within(report, 'metrics', 'serviceMonitor'));
  checkLogLevel(options.logLevel, within(report, 'logLevel'));
}

function checkServer(
  { name, program, selector, options }: Server,
  others: Record<string, string>[],
  report: Report,
): void {
  checkControllerProps(options, name, program, report);
  checkProcess(name, options, EVENT_PORT, report);
  checkAuthSecret(options, 'value' in options.secret._source || isInline(options.auth), report);
  if (variableIn(mainContainerOf(options, program), SIGNATURE_VARIABLE)) {
    const message = `or template sets ${SIGNATURE_VARIABLE}, which would override secret`;
    report(['env'], 'overridden', message, 'use secret alone');
  }
  if (options.service) checkService(options.service, within(report, 'service'));
  if (options.ingress) checkIngress(options.ingress, within(report, 'ingress'));

  if (others.some((other) => selects({ matchLabels: other }, selector) || selects({ matchLabels: selector }, other))) {
    const message = 'overlaps that of the controller or its other server';
    report(['selector'], 'selector-overlap', message, 'give each a label value of its own');
  }
}
