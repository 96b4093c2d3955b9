import { GROUP } from './kinds';

/** The controller deletes a pool on which this label does not fit its own build; see `deletesPool`. */
export const VERSION_LABEL = 'app.kubernetes.io/version';
/** Our value of that label for a pool that has let go of its scale set. No controller registers it again. */
export const RETIRED = 'retired';
export const POOL_NAME_LABEL = `${GROUP}/scale-set-name`;
export const POOL_NAMESPACE_LABEL = `${GROUP}/scale-set-namespace`;

/** Values of `app.kubernetes.io/part-of`, which the charts also put in their objects' names. */
export const PART_OF = { controller: 'gha-rs-controller', pool: 'gha-rs' };
export const LISTENER_LABELS = { 'app.kubernetes.io/component': 'runner-scale-set-listener' };

/** Labels that the controller gives a pool's runner pods. The listener has the first one too. */
export function runnerPodLabels(pool: string): Record<string, string> {
  return { [POOL_NAME_LABEL]: pool, 'actions-ephemeral-runner': 'True' };
}

/** The labels of the controller's Deployment by which the Helm chart for pools finds it. */
export const CONTROLLER_LABELS = {
  namespace: `${GROUP}/controller-service-account-namespace`,
  serviceAccountName: `${GROUP}/controller-service-account-name`,
  watchNamespace: `${GROUP}/controller-watch-single-namespace`,
};

/** Set once the scale set exists in GitHub. From then on, deleting the pool needs its credentials. */
export const SCALE_SET_ID_ANNOTATION = 'runner-scale-set-id';
/** What the scale set is called in GitHub, as the controller last saw it. */
export const REGISTERED = { group: `${GROUP}/runner-group-name`, name: `${GROUP}/runner-scale-set-name` };
/** The parts of a pool's URL, which the controller notes once, on registering it. */
export const SCOPE_LABELS = ['enterprise', 'organization', 'repository'].map((part) => `${GROUP}/${part}`);
export const VALUES_HASH_ANNOTATION = `${GROUP}/values-hash`;

/** Whether the controller reads or writes the label or annotation of this name. */
export function isControllerKey(key: string): boolean {
  return key.startsWith(`${GROUP}/`) || key === SCALE_SET_ID_ANNOTATION;
}

/** Holds a pool's Secret and RBAC until the controller has finished with them. */
export const CLEANUP_FINALIZER = `${GROUP}/cleanup-protection`;

const cleanup = (kind: string, suffix: string): { kind: string; annotation: string } => ({
  kind,
  annotation: `${GROUP}/cleanup-${suffix}`,
});

/** The objects that a deleted pool releases, in that order, each with the pool's annotation that names it. */
export const CLEANUP = {
  kubernetesModeRoleBinding: cleanup('RoleBinding', 'kubernetes-mode-role-binding-name'),
  kubernetesModeRole: cleanup('Role', 'kubernetes-mode-role-name'),
  kubernetesModeServiceAccount: cleanup('ServiceAccount', 'kubernetes-mode-service-account-name'),
  noPermissionServiceAccount: cleanup('ServiceAccount', 'no-permission-service-account-name'),
  githubConfigSecret: cleanup('Secret', 'github-secret-name'),
  managerRoleBinding: cleanup('RoleBinding', 'manager-role-binding'),
  managerRole: cleanup('Role', 'manager-role-name'),
};

/** `<name>-<8 characters>-listener` becomes a label's value. */
export const LONGEST_NAME = 45;
/** The hook cuts a job pod's name to 63 characters; beyond this, that takes away what tells two runners apart. */
export const LONGEST_NAME_WITH_JOB_PODS = 35;

/** What the controller creates for a pool, with the field of the pool that holds its labels and annotations. */
export const CREATED_OBJECTS: Record<string, string> = {
  autoscalingListener: 'autoscalingListener',
  ...Object.fromEntries(
    [
      ...['listenerServiceAccount', 'listenerRole', 'listenerRoleBinding', 'listenerConfigSecret'],
      ...['ephemeralRunnerSet', 'ephemeralRunner', 'ephemeralRunnerConfigSecret'],
    ].map((name) => [name, `${name}Metadata`]),
  ),
};
/** If one of these has labels alone, the controller writes to a nil map, which ends its work on the pool. */
export const NEED_ANNOTATIONS = ['autoscalingListener', 'ephemeralRunnerSet', 'ephemeralRunner'];
