import { without } from './pod';

/** What Helm, kubectl, GitOps tools, the controllers and this library write for their own use. */
const BOOKKEEPING = new RegExp(
  `^(${[
    'helm\\.sh/chart$',
    'meta\\.helm\\.sh/',
    'kubectl\\.kubernetes\\.io/last-applied-configuration$',
    'app\\.kubernetes\\.io/managed-by$',
    '(helm|kustomize)\\.toolkit\\.fluxcd\\.io/(name|namespace)$',
    'argocd\\.argoproj\\.io/(tracking-id|instance)$',
    'actions\\.github\\.com/',
    'runner-scale-set-id$',
    'cdk8s-actions-runners/(template-hash|inputs-hash|metadata|rolled-at)$',
    'applied-as\\.cdk8s-actions-runners/',
    'kubectl\\.kubernetes\\.io/restartedAt$',
  ].join('|')})`,
);

/** The labels and annotations that a person put on an object. */
export function ownMetadata(metadata: any): Record<'labels' | 'annotations', Record<string, string> | undefined> {
  return {
    labels: without(metadata?.labels, BOOKKEEPING),
    annotations: without(metadata?.annotations, BOOKKEEPING),
  };
}
