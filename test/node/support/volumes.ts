import { chmodSync, chownSync, mkdtempSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { apply, nodeFile } from './cluster';

/** Adds an empty volume to the default storage class, for one runner's claim. */
export function addWorkVolume() {
  const folder = mkdtempSync(nodeFile('volume-'));
  const { uid, gid } = statSync(nodeFile());
  chownSync(folder, uid, gid);
  chmodSync(folder, 0o755);
  const onTheNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'Exists' }] };
  return apply([
    {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: 'local', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
      provisioner: 'kubernetes.io/no-provisioner',
      volumeBindingMode: 'WaitForFirstConsumer',
    },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: basename(folder).toLowerCase() },
      spec: {
        storageClassName: 'local',
        accessModes: ['ReadWriteOnce'],
        capacity: { storage: '10Gi' },
        local: { path: `/node/${basename(folder)}` },
        nodeAffinity: { required: { nodeSelectorTerms: [onTheNode] } },
      },
    },
  ]);
}
