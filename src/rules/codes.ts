import { suggest } from './suggest';

/**
 * The codes of findings, from which docs/rules.md is generated. Users name these, so a code is never renamed or given
 * another meaning.
 */
export const CODE_GROUPS = {
  Files: {
    unreadable: 'A file cannot be opened or parsed.',
    'not-read': 'Runners are deployed in a way that cannot be read. Render them first.',
    'not-imported': '`import` leaves something out, or writes it differently.',
    'several-clusters': 'The files that `import` was given are of more than one cluster.',
    'unknown-chart': 'The keys of a values file do not show its chart.',
    'missing-values': 'A release takes values from something that is not among the files.',
    'layered-pools': 'Files of what may be two pools are layered into one.',
    'repeated-key': 'A key stands twice in one mapping, so the first is ignored.',
    'unresolved-marker': 'A value holds a template or substitution marker, such as `${ORG}`.',
    'unknown-kind': 'An object has a kind or `apiVersion` that its API group lacks.',
    'unknown-rule': 'A comment silences a rule that does not exist.',
  },
  'Any field': {
    required: 'A required value is missing or empty.',
    'unknown-field': 'A key is unknown, misspelt or in the wrong place.',
    'wrong-type': 'A value has a type that is refused, dropped or garbled.',
    invalid: 'A value is malformed.',
    'not-an-option': 'A value is none of those allowed.',
    'out-of-range': 'A number is too small or too large.',
    'too-long': 'A name or text is too long.',
    duplicate: 'A list has the same entry twice.',
    conflict: 'Two settings do not go together.',
    forbidden: 'A field is not allowed where it stands.',
    'no-effect': 'A setting does nothing.',
    overridden: 'The chart or the controller replaces a setting.',
    unsupported: 'The controller or the operating system cannot do what is asked.',
    unwritable: 'cdk8s would write a text so that kubectl reads something else.',
    'empty-group': "A key with nothing under it deletes the chart's defaults.",
  },
  'Objects and pods': {
    'too-large': 'An object or its annotations are too large to apply.',
    'name-taken': 'Two objects get the same name.',
    'port-taken': 'A port is used twice.',
    'reserved-label': 'A label or annotation belongs to the controller or the chart.',
    'reserved-volume': 'A volume, mount or container clashes with one that the chart or the controller adds.',
    'selector-mismatch': "A selector does not match its own pods' labels.",
    'selector-overlap': "A selector matches another workload's pods.",
    'service-account': 'A controller would run under an account that does not suit it.',
    'missing-reference':
      'A name refers to a volume, pool, ConfigMap, account, claim, class or issuer that is not there.',
    'reference-malformed': 'A ConfigMap lacks a key that is needed.',
    'request-limit': 'A resource request does not fit its limit.',
    'needs-privilege': 'A container needs a privilege that it lacks.',
    'runs-as-root': 'A container is told both to run as root and not to.',
    'pod-security': 'A pod breaks the Pod Security level of its namespace or pool.',
    'runner-container': 'The runner container is missing or misnamed, or would not start or end.',
    'claim-ordinals': "A RunnerSet's ordinals keep its volumes from being reused.",
    'kubernetes-version': 'A setting needs a later Kubernetes.',
    'feature-gate': 'A setting needs a feature gate that is off by default.',
    'dropped-field': 'The controller is older than a field of the pod, and drops it.',
    quota: "A pod does not fit its namespace's quota or default limits.",
    'cut-off': 'Network isolation would block something that the runners need.',
    'shared-build-cache':
      "Pools of different scopes or runner groups share a build cache, and so can poison each other's builds.",
    'work-volume-owner': 'The runner may be unable to write to its work volume.',
    'job-pod-resources': "The runner gets a device that its jobs' pods do not.",
    'docker-unreached': 'A proxy or a certificate does not reach the Docker daemon.',
    'api-server-proxied': 'The listener sends its Kubernetes requests to the proxy.',
  },
  'What starts in a pod': {
    'runner-user':
      'The runner is root without `RUNNER_ALLOW_RUNASROOT`, or `runAsNonRoot` has no numeric user to go by.',
    'read-only-runner': 'The runner cannot write to its own folder.',
    'blocking-mount': 'A mount hides files that a container needs, or keeps it from writing.',
    'docker-user': 'A Docker daemon that needs root runs as another user.',
    'docker-socket': "The runner, or a job's container, cannot see the Docker daemon's socket.",
    'docker-host-network': "A Docker daemon runs on its node's network.",
    'unused-hook-template': 'A template for job pods is set without the hooks that read it.',
    'job-pod-unscheduled':
      "A job's pod asks for resources, and goes to its runner's node whether or not that has room.",
    'no-daemon': "Docker is to run in the runner's container, whose image has no daemon.",
    'shared-docker-storage': 'Several Docker daemons share one volume for their storage.',
    'half-sized': 'Only one of the runner and its Docker daemon states its CPU or memory.',
    'hook-rights': 'The runner is to make job pods, and has no right to.',
    'gpu-placement': "A job's pod needs a GPU, and its runner can land on a node without one.",
    'runner-too-old': 'GitHub gives no jobs to the release of the runner in an image.',
    'abandoned-image': 'An image is not maintained.',
  },
  GitHub: {
    credentials: 'Credentials are missing, incomplete or malformed.',
    'exposed-credentials': 'Credentials are where they can be read by mistake.',
    certificate: 'A certificate is malformed, or changes at every render.',
    'enterprise-app': "An enterprise's runners sign in as an App.",
    'github-url': 'An address names no GitHub organization, repository, enterprise or server.',
    'github-server': 'A pool and its controller talk to different GitHub servers.',
    'github-name': "A name has a character that breaks the controller's search for it.",
    'runner-group': "A repository's pool names a runner group.",
    'runner-label': 'A label would not reach GitHub as one label.',
    'server-labels': "An Enterprise Server may ignore a scale set's labels.",
    'duplicate-scale-set': 'Two pools claim one scale set in GitHub.',
    'no-registration': 'A garo runner lacks what it needs to register.',
    'garo-hostname': "A garo pod's hostname keeps it from being paired with its runner.",
    'garo-scope': 'A garo runner registers elsewhere than its pool.',
    'garo-name-overlap': "One garo pool's name starts with another's.",
  },
  'Secrets and certificates': {
    'secret-missing': 'A Secret that is needed does not exist, and nothing will make it.',
    'secret-malformed': 'A Secret lacks a key that a pod or a proxy needs.',
    'secret-unused': 'No pool or runner uses a Secret that is never pruned.',
    'secrets-operator-missing':
      'Credentials are to come from a secret manager, but the External Secrets Operator is absent.',
    'store-missing': "An ExternalSecret's store does not exist.",
    'store-not-ready': "An ExternalSecret's store cannot reach its secret manager.",
    'sync-failed': 'The External Secrets Operator could not copy the credentials.',
    'synced-secret-deleted': 'A Secret that the External Secrets Operator had synced was deleted.',
    'sync-pending': 'The External Secrets Operator has not copied the credentials yet.',
    'cert-manager-missing': "The legacy webhooks' certificate is to come from cert-manager, which is absent.",
    'issuer-not-ready': "A Certificate's issuer is not ready.",
    'certificate-not-issued': "The legacy webhooks' certificate is not issued.",
  },
  Controllers: {
    'no-controller': 'CRDs or pools exist, but no controller does.',
    'version-waiting': 'A pool and its controller differ in version. The pool is safe, but its changes wait.',
    'may-delete-pools': "A controller's own role does not let it delete pools, but another binding does.",
    'rbac-missing': "A controller's account lacks a right.",
    'controller-version': 'A version is unknown, or lacks a setting that is used.',
    'version-mismatch': 'A pool and its controller differ in version, so the pool is deleted.',
    'rival-controllers': 'Two controllers, or replicas, would manage the same pools.',
    'unwatched-namespace': 'A pool is in a namespace that its controller does not watch.',
    'controller-account': "A pool gives its rights to another account than the controller's.",
    'controller-lookup': 'The chart has to look its controller up, which Argo CD and `helm template` cannot do.',
    'controller-panic': "Labels without annotations crash the controller's work on a pool.",
    'listener-metric': 'A listener metric or one of its labels is unknown.',
    'metric-buckets': "A histogram's buckets do not rise.",
    'argo-crds': "An Argo CD Application cannot apply the chart's CRDs, which are too large.",
    'argo-pruning': 'A label makes Argo CD prune listeners and runners.',
  },
  Scaling: {
    'min-above-max': 'The minimum is above the maximum.',
    'eventual-stall':
      'Under the update strategy `eventual`, a change can leave a pool with idle runners without a listener.',
    'never-scales': 'A pool is scaled by webhook, but the controller has no webhook server.',
    'scaling-metrics': "An autoscaler's metrics or thresholds do not go together.",
    'dead-trigger': 'A webhook trigger never fires.',
    'fixed-replicas': 'An autoscaled pool also sets `replicas`.',
    'os-label': 'An autoscaled pool does not list its operating system among its labels.',
    schedule: 'A schedule is malformed, or never applies.',
    'autoscaler-credentials': "An autoscaler polls GitHub with other credentials than its pool's.",
    'rival-webhook-pools': 'Two pools that are scaled by webhook match the same jobs.',
    'rival-autoscalers': 'Two autoscalers scale one pool.',
  },
  Changes: {
    'owned-elsewhere': 'An object belongs to someone else.',
    'missing-right': 'You lack a right that the change needs.',
    'not-served': 'The cluster does not serve a kind.',
    refused: 'The API server refuses an object.',
    'being-deleted': 'An object or its namespace is being deleted.',
    'crd-drops-field': 'A CRD would drop a field that is in use.',
    'cancels-jobs': 'The change would cancel running jobs.',
    'stalls-jobs': 'The change would keep jobs waiting.',
    'other-folder': 'The name was last used for another folder.',
    'would-hang': 'A deletion would never finish.',
    'still-needed': 'Something that stays needs what would be deleted.',
    unchecked: 'Something could not be checked.',
    'scale-set-edited': "A pool's `github` or `runnerGroup` is edited, which the controller cannot follow.",
    'pod-refused': 'A quota, a Pod Security level or a policy refuses a pod.',
  },
  'A running fleet': {
    'cannot-see': 'You may not read something, so the checks that need it did not run.',
    'controller-unseen': 'You may read only your own namespace, so the controller was not checked.',
    'controller-not-ready': 'A controller is scaled to zero or has no ready pod.',
    'crd-missing': 'A CRD that the controller needs is absent.',
    'crd-stale':
      'A CRD lacks fields that the controller writes. Known for scale sets 0.14 and 0.15, legacy 0.27 and garo 0.11.',
    unguarded: "A controller has no guards, or they do not cover a pool's namespace.",
    'webhook-no-endpoint': 'No ready pod stands behind the legacy webhooks.',
    'webhook-no-ca': 'The legacy webhooks have no CA bundle.',
    'webhook-untrusted': "The API server does not trust the legacy webhooks' certificate.",
    'listener-stale': "A listener runs the previous controller's image.",
    'listener-dangling':
      'After a race in the controller, a listener names a deleted EphemeralRunnerSet and crashes. `apply --wait` mends it.',
    'listener-missing': 'A scale set has no listener.',
    'listener-credentials': "A listener holds credentials that its pool's Secret no longer has.",
    'scale-set-gone': "A pool's scale set is no longer in GitHub.",
    'job-killed':
      "In the past 30 minutes a job's runner was killed, as for memory or by an eviction. It clears when the pool is changed or rolled.",
    'job-pod-refused':
      "In the past 30 minutes a node refused a job's pod. It clears when the pool is changed or rolled.",
    'runner-idle-exits':
      'The last three runners ended with status 0 and no job, as old runners do when GitHub refuses them.',
    'waiting-for-jobs': 'A deletion or a change waits for running jobs.',
    'pool-paused': 'A pool takes no jobs, since its maximum is 0.',
    'pool-failing': 'A pool is not registered with GitHub, or its runners have failed.',
    'pool-full': 'A pool has as many runners as its maximum allows.',
    'pod-unschedulable': 'No node fits a pod.',
    'image-pull-failed': "A pod's image cannot be pulled.",
    'pod-failing': 'A pod cannot start, or a listener does not stay up.',
    'pod-missing': 'A runner has had no pod for 30 seconds, and the API server gives no reason.',
    'pod-stale': 'A garo pod has an earlier template, or `roll` has yet to replace it.',
    'pod-orphaned': 'A garo pod has outlived its pool.',
    'runner-exits':
      'Runners exit as they start. The legacy controller keeps no such pod, so it may take a few runs to see one.',
    'runner-unreadable': 'A runner that failed under 0.10 or 0.11 stops a later controller.',
    'stuck-on-finalizer': 'A finalizer still holds a deleted object, and no job is the reason.',
    'cache-down': 'A registry cache or a build cache has no ready pod.',
  },
  'What GitHub answers': {
    'github-credentials': 'GitHub rejects the token or the App.',
    'github-permission': 'The credentials lack a scope or a permission.',
    'github-group-missing': 'There is no runner group of that name.',
    'github-group-closed': 'A runner group does not admit the repositories that need it.',
    'github-group-limited': 'A runner group admits only some repositories.',
    'github-labels':
      'A scale set in GitHub lacks labels that its pool lists. GitHub gets them only when it is created.',
    'runner-expiring': 'GitHub will stop giving jobs to the release of a runner within two weeks.',
    'github-unreachable': 'GitHub gave no usable answer: a network error, a server error or a rate limit.',
    'github-unchecked': 'GitHub was not asked, or would not show a runner group.',
  },
  Workflows: {
    'runs-on-mismatch': "A job's `runs-on` is nearly that of a pool, but no pool serves it.",
    'runs-on-unknown': "A job's `runs-on` has a label or group unlike any pool's.",
    'unnamed-pool': "The files do not show a pool's name, so jobs cannot be matched with it.",
    'no-container-mode': 'A job uses containers or Docker on a pool that cannot run them.',
    'job-container-required': 'A job has no container, on a pool that requires one.',
  },
} as const;

type KeyOfEach<Group> = Group extends unknown ? keyof Group : never;
export type Code = KeyOfEach<(typeof CODE_GROUPS)[keyof typeof CODE_GROUPS]>;

export const CODES: Record<Code, string> = Object.assign({}, ...Object.values(CODE_GROUPS));

export function isCode(id: string): id is Code {
  return Object.hasOwn(CODES, id);
}

/** What to say of an id that is no rule's. */
export function fixForCode(id: string): string {
  const likely = suggest(id, Object.keys(CODES));
  return likely ? `did you mean ${likely}?` : 'use the id in brackets at the end of a finding';
}
