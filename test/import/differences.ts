import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { factsOf } from './facts';
import { ROOT } from '../support/paths';

export function differencesBetween(title: string, imported: any[], original: any[], namespace: string) {
  const [ours, theirs] = [imported, original].map((list) => factsOf(list, namespace));
  const only = (sign: string, a: Set<string>, b: Set<string>) =>
    [...a].filter((fact) => !b.has(fact)).map((fact) => `${title} ${sign} ${fact}`);
  return [...only('+', ours, theirs), ...only('-', theirs, ours)];
}

/** The names of the differences in a section of the manual. */
export function rowsUnder(heading: string) {
  const manual = readFileSync(join(ROOT, 'docs', 'migrating.md'), 'utf8');
  const section = manual.split(`## ${heading}`)[1].split('\n## ')[0];
  return [...section.matchAll(/^\| \*\*(.+?)\*\*/gm)].map(([, name]) => name);
}

/** What the library adds to a pod so that it waits for its job. */
export const WAITING_FOR_JOBS =
  / \+ (?!Deployment).*(\[runner]\.lifecycle\.|terminationGracePeriodSeconds=21600$|\[(runner-lock|RUNNER_MANUALLY_TRAP_SIG|RUNNER_GRACEFUL_STOP_TIMEOUT)]|\[docker]\.(readinessProbe|lifecycle)\.)/;

/**
 * How the imported objects may differ from the chart's, by the names under which docs/migrating.md gives the reasons.
 * A pattern is matched against `<case> + <fact>` for what only we have, and `<case> - <fact>` for what only the chart has.
 */
export const DIFFERENCES: Record<string, RegExp[]> = {
  CRDs: [/ \+ CustomResourceDefinition /],
  Guards: [/ \+ ValidatingAdmissionPolicy(Binding)? /],
  Labels: [
    / - \S+ \S+ metadata\.labels\.(helm\.sh\/chart|app\.kubernetes\.io\/managed-by)=/,
    / \+ \S+ \S+ metadata\.labels\.app\.kubernetes\.io\/managed-by=/,
    /^gha-runner-scale-set\/\S+ - Role(Binding)? \S+ metadata\.labels\.app\.kubernetes\.io\/component=/,
    /controller\/\S+ \+ \S+ \S+ metadata\.labels\.(app\.kubernetes\.io\/|example\.com\/team=)/,
    /^(actions|github)\S+ - \S+ \S+ metadata\.labels\.(app\.kubernetes\.io\/(name|instance|version)|name)=/,
  ],
  Annotations: [
    / AutoscalingRunnerSet \S+ metadata\.annotations\.actions\.github\.com\/values-hash=/,
    / \+ AutoscalingRunnerSet \S+ metadata\.annotations\.(actions\.github\.com\/cleanup-|argocd\.argoproj\.io\/sync-wave)/,
    / \+ .*\.annotations\.cdk8s-actions-runners\/(inputs|credentials)-hash=/,
    /^actions.*\.annotations\.kubectl\.kubernetes\.io\/default-(logs-)?container=/,
  ],
  "Scale set's name": [/ \+ AutoscalingRunnerSet \S+\/(\S+) spec\.runnerScaleSetName=\1$/],
  'Restricted pods': [
    / \+ (Deployment|\S+ \S+ spec\.listenerTemplate).*\.securityContext\.(runAsNonRoot=true|readOnlyRootFilesystem=true|allowPrivilegeEscalation=false|capabilities\.drop\[0]=ALL|seccompProfile\.type=RuntimeDefault)$/,
    / - Deployment .*\[kube-rbac-proxy]\.securityContext\.runAsNonRoot=true$/,
    / \+ Deployment .*\.(volumes|volumeMounts)\[tmp]/,
    / \+ .* spec\.listenerTemplate\.spec\.containers\[listener]\.name=/,
  ],
  "Listener's grace period": [/ \+ .* spec\.listenerTemplate\.spec\.terminationGracePeriodSeconds=60$/],
  "Listener's nodes": [/placed \+ .* spec\.listenerTemplate\.spec\.nodeSelector\.kubernetes\.io\/os=linux$/],
  Probes: [
    /set-controller\S+ \+ Deployment .*(\.(liveness|readiness)Probe\.|--health-probe-bind-address=:8081)/,
    /^actions\S+ \+ Deployment .*\.startupProbe\./,
  ],
  'Leader election': [
    /set-controller\S+ \+ Deployment .*\.args --(enable-leader-election|leader-election-id=\S+)$/,
    /set-controller\S+ \+ Role(Binding)? \S+-leader-election( |$)/,
    /set-controller\S+ \+ \S+ in \S+ may (\w+ leases\.|(create|patch) events)/,
  ],
  'Argo CD labels': [/ \+ .* --exclude-label-propagation-prefix=(app\.kubernetes|argocd\.argoproj)\.io\/instance$/],
  Pruning: [
    / \+ \S+ \S+ metadata\.annotations\.argocd\.argoproj\.io\/sync-options=PruneLast=true$/,
    /^gha-runner-scale-set\/\S+ \+ \S+ in \S+ may get configmaps$/,
    /^gha-runner-scale-set\/(?!kubernetes)\S+ \+ (ServiceAccount|Role|RoleBinding) \S+-gha-rs-kube-mode( |$)/,
    /^gha-runner-scale-set\/(kubernetes|existing-secret)\S* \+ ServiceAccount \S+-gha-rs-no-permission( |$)/,
  ],
  'Waiting for jobs': [WAITING_FOR_JOBS],
  'Work volume': [/\/kubernetes(-placed)? \+ .* spec\.template\.spec\.securityContext\.fsGroup=1001$/],
  'Job pods': [
    /\/kubernetes\S* \+ (ConfigMap \S+-job-pod|ServiceAccount \S+-job)( |$)/,
    /\/kubernetes\S* \+ .*(\[job-pod]|container-hook|\.env\[(ACTIONS_RUNNER_(CONTAINER_HOOK_TEMPLATE|USE_KUBE_SCHEDULER)|RUNNER_NODE_NAME)])/,
    /\/kubernetes\S* . .*\.containers\[runner]\.command/,
  ],
  "Docker's start": [
    /^gha-runner-scale-set\/\S+ . .*\.initContainers\[(init-dind-externals]|dind]\.(startupProbe|lifecycle)\.)/,
    /^gha-runner-scale-set\/\S*(dind|dropped|proxy-and-tls)\S* . .*\.containers\[runner]\.(command|volumeMounts\[dind-externals])/,
    /^gha-runner-scale-set\/\S+ \+ .*docker-command/,
  ],
  "Docker's MTU": [
    /dropped \+ .*\[dind]\.args --(mtu|default-network-opt=bridge=com\.docker\.network\.driver\.mtu)=1400$/,
  ],
  Proxy: [/proxy-and-tls \+ .*\.env\[NO_PROXY]/],
  'Private CA': [
    /tls \+ .*(\[(init-)?ca-bundle]|\.env\[(SSL_CERT_FILE|GIT_SSL_CAINFO|\w+_CA_BUNDLE)]|\[dind]\.env\[NODE_EXTRA_CA_CERTS])/,
    /tls . .*\.volumeMounts\[github-server-tls-cert]/,
  ],
  'Dead settings': [
    /key-vault - .*\.azureKeyVault\.secretKey=/,
    /enterprise-flags - Deployment .*(\.env\[GITHUB_(UPLOAD_)?URL]|--runner-github-url=)/,
    /(enterprise-flags|-server) - Secret \S+ data\.github_app_/,
    /actions-metrics-server - Secret actions-runner-system\/controller-manager/,
  ],
  'Credential variables': [
    /^actions\S+ \+ Deployment .*\.env\[GITHUB_BASICAUTH_(USERNAME|PASSWORD)]/,
    /^actions\S+-server - Deployment .*-server]\.env\[GITHUB_BASICAUTH_PASSWORD]\.valueFrom\.secretKeyRef\.name=/,
    /enterprise-flags \+ Secret \S+ data\.github_basicauth_username=/,
    /existing-app-secret \+ Deployment .*\.env\[GITHUB_APP_(INTEGRATION_ID|PRIVATE_KEY)]/,
  ],
  'Webhook signatures': [
    / - Deployment .*\.env\[GITHUB_WEBHOOK_SECRET_TOKEN]\.valueFrom\.secretKeyRef\.optional=true$/,
  ],
  'Admission certificate': [
    /^actions\S+ \+ (Certificate \S+-ca|Issuer \S+-ca-issuer)( |$)/,
    /^actions\S+ . Certificate \S+ spec\.issuerRef\.name=/,
    /own-ca \+ ValidatingWebhookConfiguration .*\.timeoutSeconds=20$/,
  ],
  'Legacy metrics': [
    /^actions\S+ \+ Service \S+-server-met(rics-service|r?-[\da-f]{6})( |$)/,
    /^actions\S+ - Service \S+-server spec\.ports\[metrics-port]/,
    /^actions\S+ \+ ServiceMonitor \S+ spec\.namespaceSelector\./,
    /^actions\S+ - .*\[kube-rbac-proxy]\.args --(logtostderr|v)=/,
  ],
  'Legacy log level': [/^actions\S+ \+ Deployment .*\.args --log-level=info$/],
  'Deleting pools': [/set-controller\S+ - \S+ in \S+ may delete autoscalingrunnersets\./],
  'Legacy rights': [
    /^actions\S+ (. \S+ in \S+ may \w+ leases\.|- \S+ in \S+ may \w+ configmaps|\+ \S+ in \S+ may patch events)/,
    /^actions\S+ - (hooks-sa|jobs-sa|\S+-server) in \* may /,
    /own-ca . \S+ in \S+ may /,
    /own-ca . (Cluster)?Role(Binding)? \S+(-server|-manager(-secrets)?|-leader-election)( |$)/,
  ],
  garo: [
    /^github\S+ . \S+ in \S+ may /,
    /^github\S+ \+ Role(Binding)? \S+(-leader-election|\/garo subjects\[garo]\.namespace=)/,
    /^github\S+ . Deployment .*\.(runAsUser=(1000|65532)|strategy\.type=Recreate)$/,
    /^github\S+ - Deployment .*\.env\[WATCH_NAMESPACE]\.(name=WATCH_NAMESPACE|value=)$/,
  ],
};

/** The same for legacy and garo pools, against the manifests that they were imported from. */
export const POOL_DIFFERENCES: Record<string, RegExp[]> = {
  Metadata: [
    / \+ \S+ \S+ metadata\.labels\.app\.kubernetes\.io\/managed-by=/,
    / \+ \S+ \S+ metadata\.annotations\.argocd\.argoproj\.io\/sync-wave=/,
    / \+ GithubActionRunner .*\.labels\.cdk8s-actions-runners\/template-hash=/,
  ],
  Selector: [/ \+ RunnerDeployment .*\.(matchLabels|labels)\.cdk8s-actions-runners\/pool=/],
  'Platform labels': [/^unlabelled \+ RunnerDeployment .*\.labels\[\d]=(linux|x64)$/],
  Replicas: [/^(plain|kubernetes|set) \+ \S+ \S+ spec\.replicas=1$/, /^unlabelled - \S+ \S+ spec\.replicas=2$/],
  Autoscaler: [
    / \+ HorizontalRunnerAutoscaler \S+ spec\.(scaleTargetRef\.kind|githubAPICredentialsFrom\.secretRef\.name)=/,
  ],
  'MTU variable': [/^rich \+ .*\.env\[ARC_DOCKER_MTU_PROPAGATION]/],
  'Account for job pods': [/^kubernetes \+ .*\bbuild-runner\b/],
  "Jobs' account": [/ \+ (ServiceAccount \S+-job( |$)|.*\.serviceAccountName=\S+-job$)/],
  'Waiting for jobs': [WAITING_FOR_JOBS, /^kubernetes \+ .*(container-hook|job-pod)/],
  'Listed containers': [/ \+ Runner\w+ .*\.containers\[(runner|docker)]\.name=/],
  "garo's variables": [/^unwired \+ .*(\.env\[GH_ORG]|\.secretRef\.name=tools-regtoken$)/],
};
