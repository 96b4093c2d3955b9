import { FIELD_AS_FILE, POSSIBLE_NAME, WHOLE_OBJECT } from './env-rules';
import {
  checkExactlyOne,
  checkUnique,
  DIRECT_PATH,
  DNS_LABEL,
  keysSet,
  OBJECT_NAME,
  RELATIVE_PATH,
  TextFormat,
  textFormat,
} from './formats';
import { exactlyOne, FILLED, isSet, needs, range, ruleFor, unlessBlank, when } from './rule-table';
import { Rule } from './schema';
import * as k8s from '../k8s';

const MODE = range(0, 0o777);
const BYTE = range(0, 255);
const SECRET_REF = needs<k8s.LocalObjectReference>('name');

/** The kubelet keeps its own files in a volume under names that start with two dots. */
const FILE: TextFormat = {
  what: 'relative path',
  test: (text) => text !== '' && !text.startsWith('..') && RELATIVE_PATH.test(text),
  fix: 'name a file, with no leading "/" and no ".."',
};
const CSI_DRIVER: TextFormat = {
  what: 'driver',
  test: (text) => text.length <= 63 && OBJECT_NAME.test(text.toLowerCase()),
  fix: 'write it like secrets-store.csi.k8s.io, in at most 63 characters',
};
const ISCSI_NAME = textFormat(
  'iSCSI name',
  /^(iqn\.\d{4}-\d\d\.[-.a-zA-Z\d]+:[^,;*&$|\s]+|eui.[a-zA-Z\d]{16}|naa.[a-zA-Z\d]{32})$/,
  'write it like iqn.2001-04.com.example:disk',
);
const SERVERS = textFormat(
  'list of servers',
  /^(\[[^[\],]*\]|[^[\],:]*):[^[\],:]*(,(\[[^[\],]*\]|[^[\],:]*):[^[\],:]*)*$/,
  'write it as host:port, with commas between several',
);
const ABSOLUTE_PATH = textFormat('absolute path', /^\//, 'start it with "/"');

/** A volume with no source is an emptyDir, and a projection with none is empty. */
function oneSourceBeside(...others: string[]): Rule {
  return (value, report) => {
    const sources = keysSet(value).filter((key) => !others.includes(key));
    if (sources.length > 1) checkExactlyOne(value, sources, report);
  };
}

const checkProjectedPaths: Rule = (sources: k8s.VolumeProjection[], report) => {
  const files = sources.flatMap((one) => [one.secret?.items, one.configMap?.items, one.downwardAPI?.items]);
  checkUnique(
    files.flatMap((items): { path: string }[] => items ?? []),
    (file) => file.path,
    [],
    report,
  );
};

/** What the API server demands of a pod's volumes, and a CRD does not. */
// prettier-ignore
export const VOLUME_RULES: Record<string, Rule> = {
  'k8s.Volume': ruleFor<k8s.Volume>({ name: DNS_LABEL }, oneSourceBeside('name'),
    when(({ name, iscsi }) => iscsi?.initiatorName && `${name}:${iscsi.targetPortal}`.length > 64,
      'name', 'too-long', 'and iscsi.targetPortal pass 63 characters together', 'shorten the name')),

  // Files from the cluster
  'k8s.ConfigMapVolumeSource': ruleFor<k8s.ConfigMapVolumeSource>({ defaultMode: MODE }, WHOLE_OBJECT),
  'k8s.SecretVolumeSource': ruleFor<k8s.SecretVolumeSource>({ secretName: POSSIBLE_NAME, defaultMode: MODE },
    needs('secretName')),
  'k8s.KeyToPath': ruleFor<k8s.KeyToPath>({ key: FILLED, path: FILE, mode: MODE }),
  'k8s.DownwardAPIVolumeSource': ruleFor<k8s.DownwardAPIVolumeSource>({ defaultMode: MODE }),
  'k8s.DownwardAPIVolumeFile': ruleFor<k8s.DownwardAPIVolumeFile>(
    { path: FILE, mode: MODE, fieldRef: FIELD_AS_FILE, resourceFieldRef: needs<k8s.ResourceFieldSelector>('containerName') },
    exactlyOne('fieldRef', 'resourceFieldRef')),
  'k8s.ProjectedVolumeSource': ruleFor<k8s.ProjectedVolumeSource>({ defaultMode: MODE, sources: checkProjectedPaths }),
  'k8s.VolumeProjection': oneSourceBeside('clusterTrustBundle', 'podCertificate'),
  'k8s.ConfigMapProjection': WHOLE_OBJECT,
  'k8s.SecretProjection': WHOLE_OBJECT,
  'k8s.ServiceAccountTokenProjection': ruleFor<k8s.ServiceAccountTokenProjection>({
    path: FILE, expirationSeconds: range(600, 2 ** 32),
  }),

  // Storage
  'k8s.HostPathVolumeSource': ruleFor<k8s.HostPathVolumeSource>({ path: DIRECT_PATH }),
  'k8s.PersistentVolumeClaimVolumeSource': ruleFor<k8s.PersistentVolumeClaimVolumeSource>({
    claimName: [FILLED, POSSIBLE_NAME],
  }),
  'k8s.EphemeralVolumeSource': when<k8s.EphemeralVolumeSource>((source) => !source.volumeClaimTemplate,
    'volumeClaimTemplate', 'required', 'is missing', 'describe the claim'),
  'k8s.CSIVolumeSource': ruleFor<k8s.CSIVolumeSource>({ driver: CSI_DRIVER, nodePublishSecretRef: WHOLE_OBJECT }),
  'k8s.NFSVolumeSource': ruleFor<k8s.NFSVolumeSource>({ server: FILLED, path: ABSOLUTE_PATH }),
  'k8s.GitRepoVolumeSource': ruleFor<k8s.GitRepoVolumeSource>({ repository: FILLED, directory: RELATIVE_PATH }),
  'k8s.ISCSIVolumeSource': ruleFor<k8s.ISCSIVolumeSource>(
    { targetPortal: FILLED, iqn: ISCSI_NAME, initiatorName: ISCSI_NAME, lun: BYTE },
    when((disk) => (disk.chapAuthDiscovery || disk.chapAuthSession) && !disk.secretRef,
      'secretRef', 'required', 'is missing', 'name the Secret with the CHAP credentials')),
  'k8s.FCVolumeSource': ruleFor<k8s.FCVolumeSource>({},
    when((disk) => !disk.targetWWNs?.length === !disk.wwids?.length,
      '', 'conflict', 'needs either targetWWNs or wwids', 'set exactly one of them'),
    when(({ targetWWNs, lun }) => targetWWNs?.length && !(isSet(lun) && lun! >= 0 && lun! <= 255),
      'lun', 'out-of-range', 'is missing or out of range', 'use 0 to 255')),

  // The drivers that came with Kubernetes before CSI
  'k8s.AWSElasticBlockStoreVolumeSource': ruleFor<k8s.AWSElasticBlockStoreVolumeSource>({
    volumeID: FILLED, partition: BYTE,
  }),
  'k8s.GCEPersistentDiskVolumeSource': ruleFor<k8s.GCEPersistentDiskVolumeSource>({ pdName: FILLED, partition: BYTE }),
  'k8s.AzureDiskVolumeSource': ruleFor<k8s.AzureDiskVolumeSource>(
    { diskName: FILLED, cachingMode: FILLED, kind: FILLED },
    when(({ kind, diskURI }) => !diskURI.startsWith(kind === 'Managed' ? '/subscriptions/' : 'https://'),
      'diskURI', 'invalid', 'does not fit the kind', 'start it with /subscriptions/ if kind is Managed, else https://')),
  'k8s.AzureFileVolumeSource': needs<k8s.AzureFileVolumeSource>('secretName', 'shareName'),
  'k8s.CephFSVolumeSource': needs<k8s.CephFSVolumeSource>('monitors'),
  'k8s.RBDVolumeSource': needs<k8s.RBDVolumeSource>('monitors', 'image'),
  'k8s.CinderVolumeSource': ruleFor<k8s.CinderVolumeSource>({ volumeID: FILLED, secretRef: SECRET_REF }),
  'k8s.FlexVolumeSource': ruleFor<k8s.FlexVolumeSource>({ driver: FILLED },
    when(({ options }) => Object.keys(options ?? {}).some((key) => /^([^/]*\.)?(kubernetes|k8s)\.io(\/|$)/i.test(key)),
      'options', 'forbidden', 'have a key under kubernetes.io or k8s.io', 'use another prefix')),
  'k8s.FlockerVolumeSource': ruleFor<k8s.FlockerVolumeSource>(
    { datasetName: textFormat('name', /^[^/]*$/, 'remove the "/"') },
    when((source) => !source.datasetName === !source.datasetUUID,
      '', 'conflict', 'needs either datasetName or datasetUUID', 'set exactly one of them')),
  'k8s.GlusterfsVolumeSource': needs<k8s.GlusterfsVolumeSource>('endpoints', 'path'),
  'k8s.PhotonPersistentDiskVolumeSource': needs<k8s.PhotonPersistentDiskVolumeSource>('pdID'),
  'k8s.PortworxVolumeSource': needs<k8s.PortworxVolumeSource>('volumeID'),
  'k8s.QuobyteVolumeSource': ruleFor<k8s.QuobyteVolumeSource>({
    registry: SERVERS, volume: FILLED, tenant: textFormat('tenant', /^.{0,64}$/s, 'use at most 64 characters'),
  }),
  'k8s.ScaleIOVolumeSource': needs<k8s.ScaleIOVolumeSource>('gateway', 'system', 'volumeName'),
  'k8s.StorageOSVolumeSource': ruleFor<k8s.StorageOSVolumeSource>(
    { volumeName: unlessBlank(DNS_LABEL), volumeNamespace: unlessBlank(DNS_LABEL), secretRef: SECRET_REF },
    needs('volumeName')),
  'k8s.VsphereVirtualDiskVolumeSource': needs<k8s.VsphereVirtualDiskVolumeSource>('volumePath'),
};
