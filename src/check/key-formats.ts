import * as k8s from '../k8s';
import { CheckedRelease } from './checked';
import { Pool } from './pools';
import { SCRAPE_DURATION } from '../rules/controller-rules';
import { checkText, DNS_LABEL, HTTP_URL, IMAGE, OBJECT_NAME } from '../rules/formats';
import { Check, apply, each, range } from '../rules/rule-table';
import { valueAt } from '../sources/data';

const PULL_SECRETS: Check = (secrets: k8s.LocalObjectReference[], report) =>
  secrets.forEach(({ name }, index) => checkText(name, OBJECT_NAME, [index, 'name'], report));

const REFUSED = 'Kubernetes refuses the object or its pods';
const NO_SUCH = 'no such object can exist';

/** The forms of single keys of the four charts, by the end of their dotted paths. */
const FORMS: [keys: RegExp, check: Check, consequence: string, severity?: 'warning'][] = [
  [
    /^(namespaceOverride|flags\.watchSingleNamespace|scope\.watchNamespace)$|serviceMonitor\.namespace$/,
    DNS_LABEL,
    NO_SUCH,
  ],
  [
    /^watchNamespace$/,
    (list, report) => list.split(',').forEach((one: string) => apply(DNS_LABEL, one, report)),
    NO_SUCH,
  ],
  [/(^|\.)nameOverride$|(priority|ingress)ClassName$|^leaderElectionId$/, OBJECT_NAME, REFUSED],
  [/(serviceAccount|[sS]ecret)\.name$|existingSecret$/, OBJECT_NAME, NO_SUCH],
  [/(^|\.)imagePullSecrets$/, PULL_SECRETS, NO_SUCH, 'warning'],
  [/RunnerImagePullSecrets$/, each(OBJECT_NAME), NO_SUCH, 'warning'],
  [/RepositoryAndTag$/, IMAGE, 'no runner pod starts'],
  [/^(github(Upload)?URL|runnerGithubURL|dockerRegistryMirror|github\.apiEndpoint)$/, HTTP_URL, 'it cannot be reached'],
  [/serviceMonitor\.(timeout|interval)$/, SCRAPE_DURATION, REFUSED],
  [/^webhookPort$|[mM]etrics\.port$/, range(1, 65535), REFUSED],
  [/admissionWebHooks\.timeoutSeconds$/, range(0, 30), REFUSED],
  [/replicaCount$/, range(0), REFUSED],
  [
    /(MaxConcurrentReconciles|RateLimiter(QPS|Burst)|queueLimit|dockerGID)$/,
    range(0),
    'it is not used as written',
    'warning',
  ],
];

export function checkKeyFormats({ release: { chart }, values, reporter }: CheckedRelease): void {
  for (const key of Object.keys(chart.keys)) {
    const value = valueAt(values, key);
    if (value === undefined || value === '' || value === chart.keys[key].preset) continue;
    for (const [keys, check, consequence, severity] of FORMS) {
      if (keys.test(key)) apply(check, value, reporter.rules(key, consequence, severity));
    }
  }
}

/** Kubernetes takes any name here, and then pulls without it. */
export function checkPullSecrets({ template, reporter, settingAt }: Pool): void {
  const report = reporter.rules(settingAt(['spec', 'imagePullSecrets']), NO_SUCH, 'warning');
  apply(PULL_SECRETS, template.spec?.imagePullSecrets ?? [], report);
}
