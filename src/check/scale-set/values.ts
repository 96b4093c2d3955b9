import { checkContainerMode, renderedPod } from './container-modes';
import { checkCreatedMetadata, checkNamespace, checkRunner, checkScaleSetSettings } from './spec';
import { checkText, LABEL_VALUE, OBJECT_NAME } from '../../rules/formats';
import { show } from '../../rules/problem';
import { checkPodSupported, checkSupported, Use } from '../../rules/releases';
import { checkScaleSetNames } from '../../rules/scale-set-rules';
import { isKubernetesMode } from '../../sources/charts/scale-set';
import { tooLong, missingCredential, noEffect } from '../../sources/wordings';
import { APP_KEY, APP_KEYS, CLIENT_ID, TOKEN_KEY } from '../../upstream';
import {
  CREDENTIALS,
  LONGEST_NAME,
  LONGEST_NAME_WITH_JOB_PODS,
  NEED_ANNOTATIONS,
  PART_OF,
} from '../../upstream/scale-set';
import { CheckedRelease, NOT_RENDERED } from '../checked';
import { checkInlineCredentials } from '../credentials';

export function checkScaleSetValues(checked: CheckedRelease): void {
  const { values, version, reporter } = checked;
  checkScaleSetSettings(values, reporter);
  checkName(checked);
  checkCredentials(checked);
  checkControllerAccount(checked);
  checkLabels(checked);
  for (const name of NEED_ANNOTATIONS) {
    checkCreatedMetadata(values.resourceMeta?.[name], ['resourceMeta', name], reporter);
  }
  if (!values.template?.spec) return;
  checkRunner({ restartPolicy: 'Never', ...renderedPod(checked) }, values.template.metadata, reporter);
  checkContainerMode(checked);
  if (!version) return;
  checkPodSupported(version, values.template, reporter.rules('template', 'no pod has it'));
  const noVolume: Use = [
    'containerMode.type',
    values.containerMode?.type === 'kubernetes-novolume' || undefined,
    'chartHasNoVolume',
  ];
  checkSupported(version, [noVolume], reporter.rules([], 'the chart gives the pool no container mode'));
}

function checkName({ values, release, reporter: ofValues }: CheckedRelease): void {
  const name: string | undefined = values.runnerScaleSetName || release.name;
  if (!name) return;
  const [reporter, where] = values.runnerScaleSetName
    ? [ofValues, 'runnerScaleSetName']
    : [ofValues.on(release.origin), release.isWrapped ? 'metadata.name' : ''];
  const repair = 'imported as the runs-on name of a pool whose objects have a valid one';
  if (name.length > LONGEST_NAME) {
    return reporter.error(where, { ...tooLong(`(${show(name)}) is too long`, NOT_RENDERED, LONGEST_NAME), repair });
  }
  const refuse = reporter.rules(where, "Kubernetes refuses the pool's objects", 'error', repair);
  checkText(name, LABEL_VALUE, [], refuse);
  if (!OBJECT_NAME.test(name.replaceAll('_', '-'))) checkText(name, OBJECT_NAME, [], refuse);

  const suffix = `-${PART_OF.pool}-${isKubernetesMode(values) ? 'kube-mode' : 'no-permission'}`;
  const warn = (consequence: string, most: number): void =>
    reporter.warning(where, tooLong(`(${show(name)}) is long`, consequence, most));
  if (isKubernetesMode(values) && name.length > LONGEST_NAME_WITH_JOB_PODS) {
    warn('the pods of parallel jobs can get the same name', LONGEST_NAME_WITH_JOB_PODS);
  } else if (!values.template?.spec?.serviceAccountName && !LABEL_VALUE.test(name + suffix) && LABEL_VALUE.test(name)) {
    warn("its ServiceAccount's name passes 63 characters, on which pods fail with Cilium", 63 - suffix.length);
  }
}

function checkCredentials({ values: { githubConfigSecret: secret = {} }, version, reporter }: CheckedRelease): void {
  if (secret && typeof secret === 'string') return;
  const clientId: Use = [`githubConfigSecret.${APP_KEY.appId}`, CLIENT_ID.exec(secret[APP_KEY.appId]), 'clientId'];
  if (version) checkSupported(version, [clientId], reporter.rules([], 'the controller cannot sign in'));
  checkInlineCredentials(secret || {}, CREDENTIALS, reporter.within('githubConfigSecret'));
  const appKeys = APP_KEYS.filter((key) => secret[key]);
  if (secret[TOKEN_KEY] && appKeys.length) {
    reporter.error('githubConfigSecret', {
      code: 'credentials',
      message: 'has both a token and an App',
      consequence: 'the controller refuses such a Secret',
      fix: 'keep one of the two',
    });
  } else if (!secret[TOKEN_KEY] && !appKeys.length) {
    const fix = "give a Secret's name, github_token, or the three github_app keys";
    reporter.gap('githubConfigSecret', { ...missingCredential(NOT_RENDERED, fix), message: 'has no credentials' });
  } else if (appKeys.length) {
    for (const key of APP_KEYS.filter((name) => !secret[name])) {
      reporter.gap(['githubConfigSecret', key], missingCredential(NOT_RENDERED));
    }
  }
}

function checkControllerAccount({ values, release, reporter }: CheckedRelease): void {
  const { name, namespace } = values.controllerServiceAccount ?? {};
  const report = reporter.rules('controllerServiceAccount', 'the controller gets no rights');
  checkText(name || undefined, OBJECT_NAME, ['name'], report);
  checkNamespace(namespace, 'controllerServiceAccount.namespace', reporter);
  if ((name && namespace) || release.seesCluster) return;
  reporter[release.seesCluster === false ? 'gap' : 'warning']('controllerServiceAccount', {
    code: 'controller-lookup',
    message: 'lacks a name or a namespace',
    consequence: `the chart looks the controller up in the cluster, so under Argo CD or helm template ${NOT_RENDERED}`,
    fix: "give the name and namespace of the controller's ServiceAccount",
    repair: 'the app names its controller',
  });
}

export const RESERVED_LABEL =
  /^(actions\.github\.com\/|helm\.sh\/chart$|app\.kubernetes\.io\/(name|instance|version|managed-by|part-of|component)$)/;

function checkLabels({ values, reporter }: CheckedRelease): void {
  for (const key of Object.keys(values.labels ?? {})) {
    if (RESERVED_LABEL.test(key)) {
      const wording = noEffect('the chart keeps that label for itself');
      reporter.warning(['labels', key], { ...wording, code: 'reserved-label', repair: 'left out' });
    } else if (key === 'argocd.argoproj.io/instance') {
      reporter.warning(['labels', key], {
        code: 'argo-pruning',
        message: 'is copied to the listener and the runners',
        consequence: 'Argo CD prunes them in a loop',
        fix: "list it in the controller's flags.excludeLabelPropagationPrefixes",
      });
    }
  }
  const names = { runnerGroup: values.runnerGroup || undefined, runnerScaleSetLabels: values.scaleSetLabels };
  checkScaleSetNames(names, ([field, ...rest], ...text) =>
    reporter.rules(field === 'runnerGroup' ? field : 'scaleSetLabels', 'the pool never registers')(rest, ...text),
  );
}
