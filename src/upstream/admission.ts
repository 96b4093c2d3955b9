import { defineKind } from './kinds';

export const ADMISSION_API = 'admissionregistration.k8s.io/v1';

export const ADMISSION_POLICY = {
  ...defineKind(ADMISSION_API, 'ValidatingAdmissionPolicy', false),
  plural: 'validatingadmissionpolicies',
};
export const POLICY_BINDING = defineKind(ADMISSION_API, 'ValidatingAdmissionPolicyBinding', false);

/** The first release of Kubernetes that serves those two kinds. */
export const FIRST_MINOR_WITH_POLICIES = 30;

/** Marks a controller's policies and bindings. Its value is the controller's family. */
export const GUARD_LABEL = 'cdk8s-actions-runners/guard';
