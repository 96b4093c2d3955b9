import { defineChart, switched } from './chart';
import { bare, imageKeys, listOf, quoted, TEXT, toggle, typed, under, WORKLOAD_HINTS, WORKLOAD_KEYS } from './keys';
import { REPOSITORY, TAG } from '../../upstream/garo';

export const GARO_OPERATOR = defineChart({
  name: 'github-actions-runner-operator',
  version: '2.8.1',
  distinctiveKeys: ['githubapp', 'clusterScoped', 'github.apiEndpoint'],
  keys: {
    ...WORKLOAD_KEYS,
    ...imageKeys(REPOSITORY, TAG),
    securityContext: typed('k8s.SecurityContext', {
      capabilities: { drop: ['ALL'] },
      readOnlyRootFilesystem: true,
      runAsNonRoot: true,
      runAsUser: 1000,
    }),
    clusterScoped: toggle(true),
    watchNamespace: quoted(),
    extraEnv: listOf(typed('k8s.EnvVar')),
    'github.apiEndpoint': bare('https://api.github.com'),
    ...under('githubapp', {
      enabled: toggle(false),
      integrationId: quoted(),
      privateKey: TEXT,
      existingSecret: bare(),
    }),
  },
  gates: [
    { keys: ['watchNamespace'], isOpen: (values) => !values.clusterScoped, needs: 'clusterScoped: false' },
    switched('githubapp', 'enabled', ['existingSecret']),
    {
      keys: ['githubapp.integrationId', 'githubapp.privateKey'],
      isOpen: ({ githubapp }) => githubapp?.enabled && !githubapp.existingSecret,
      needs: 'githubapp.enabled: true, and no githubapp.existingSecret',
    },
    switched('serviceAccount', 'create', ['annotations']),
  ],
  hints: { ...WORKLOAD_HINTS, env: 'use extraEnv', replicaCount: 'remove it: the chart always runs one pod' },
});
