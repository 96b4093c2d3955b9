import { Construct, IConstruct } from 'constructs';
import { checkLegacyMode } from './container-mode';
import { LegacyPoolProps } from './pool-props';
import { checkText, LABEL_VALUE } from '../../rules/formats';
import { GITHUB_COM } from '../../rules/github';
import { checkSelectorOverlap, checkSelectorTerms, LegacyPool, SelectorIndex } from '../../rules/legacy';
import { Report, show, within } from '../../rules/problem';
import { indexPool } from '../common/claims';
import { checkJobHooks } from '../common/job-hooks';
import { mainContainerOf } from '../common/pod-props';
import { checkApartFromController, checkPoolProps, checkWindows, poolNamespaceOf } from '../common/pool-setup';

export function checkLegacyPoolProps(pool: Construct, props: LegacyPoolProps, report: Report): void {
  checkPoolProps(pool, props, report);
  checkText(props.name, LABEL_VALUE, ['name'], report);
  checkSelectorTerms(props.selector, within(report, 'selector'));
  checkLegacyMode(props, report);
  checkController(props, report);
  checkJobHooks(props, mainContainerOf(props, 'runner'), props.os === 'windows', report);
  if (props.os === 'windows') checkWindows(props.containerMode?._kind, mainContainerOf(props, 'runner'), report);
  if (props.containerMode?._kind === 'kubernetes') {
    checkApartFromController(poolNamespaceOf(pool, props), props.controller, report);
  }
}

function checkController({ controller, github, auth, scaling }: LegacyPoolProps, report: Report): void {
  const { serverUrl } = github._target;
  // Credentials of its own can take a pool to another Enterprise Server, but never from one back to github.com.
  if (serverUrl !== controller.serverUrl && (!auth || serverUrl === GITHUB_COM)) {
    const message = `is on ${show(serverUrl)}, but the controller would register the pool on ${show(controller.serverUrl)}`;
    report(['github'], 'github-server', message, 'give the scope and the controller the same serverUrl');
  }
  if (scaling?._choice.options?.webhook && !controller.hasWebhookServer) {
    const fix = "set the controller's webhookServer, or hasWebhookServer in its attributes";
    const message = `would get no events, since ${controller.node.path} has no webhook server`;
    report(['scaling', 'webhook'], 'never-scales', message, fix);
  }
}

/** Checks a pool beside the earlier ones that share its cluster, as those of one controller or one chart do. */
export function checkAmongPools(owner: Construct, pool: LegacyPool, scopes: IConstruct[], report: Report): void {
  const others = scopes.flatMap((scope) => indexPool({ scope, key: 'selectors', Index: SelectorIndex }, pool, owner));
  for (const other of new Set(others)) checkSelectorOverlap(pool, other, report);
}
