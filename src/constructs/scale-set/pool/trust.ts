import { posix } from 'node:path';
import { Pool } from './pool';
import * as k8s from '../../../k8s';
import { EXTERNALS_FOLDER } from '../../../upstream';
import { TLS_VOLUME } from '../../../upstream/scale-set';
import { mergeTemplates } from '../../common/merge';
import { PodTemplate } from '../../common/pod-template';

const IN_SYSTEM_FOLDER = '/etc/ssl/certs/private-ca.pem';
const BUNDLE_FOLDER = '/etc/ca-bundle';
const BUNDLE_MOUNT = { name: 'ca-bundle', mountPath: BUNDLE_FOLDER };
const BUNDLE = `${BUNDLE_FOLDER}/ca-certificates.crt`;
const BUNDLE_VARIABLES = ['SSL_CERT_FILE', 'GIT_SSL_CAINFO', 'CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE'];
const SYSTEM_BUNDLES = '/etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt';
/** For an image without a bundle. The runner's Node has the public CAs built in. */
const CAS_OF_NODE = `for node in ${EXTERNALS_FOLDER}/node*/bin/node; do "$node" -p 'tls.rootCertificates.join("\\n")' && break; done`;
const MAKE_BUNDLE = [
  `cat ${SYSTEM_BUNDLES} 2>/dev/null > ${BUNDLE}`,
  `[ -s ${BUNDLE} ] || ${CAS_OF_NODE} > ${BUNDLE}`,
  `{ echo; cat /private-ca/*; } >> ${BUNDLE}`,
].join('\n');

export const INIT_BUNDLE = 'init-ca-bundle';

/** The ConfigMap key that holds a pool's private CA. */
export function caSourceOf({ caCertificate, names }: Pool): { name: string; key: string } | undefined {
  if (!caCertificate) return undefined;
  return { name: caCertificate._options.name ?? `${names.pool}-ca`, key: caCertificate._options.key ?? 'ca.crt' };
}

function mountedSource(pool: Pool): { name: string; key: string } | undefined {
  return pool.caCertificate?._options.mountInRunners === false ? undefined : caSourceOf(pool);
}

function volumeOf({ name, key }: { name: string; key: string }): k8s.Volume {
  return { name: TLS_VOLUME, configMap: { name, items: [{ key, path: key }] } };
}

/** Go and .NET programs, dockerd among them, trust every file in the system's folder. Node needs to be told. */
export function trustByMount(pool: Pool, container: string): PodTemplate | undefined {
  const source = mountedSource(pool);
  if (!source) return undefined;
  const volumeMounts = [{ name: TLS_VOLUME, mountPath: IN_SYSTEM_FOLDER, subPath: source.key, readOnly: true }];
  const env = [{ name: 'NODE_EXTRA_CA_CERTS', value: IN_SYSTEM_FOLDER }];
  return { spec: { containers: [{ name: container, env, volumeMounts }], volumes: [volumeOf(source)] } };
}

/** git, curl and Python read a single file, so an init container joins the CA to the public ones. It needs no root. */
export function trustByBundle(pool: Pool, container: string): PodTemplate | undefined {
  const source = mountedSource(pool);
  if (!source) return undefined;
  const init = {
    name: INIT_BUNDLE,
    image: pool.image,
    command: ['sh', '-c', MAKE_BUNDLE],
    volumeMounts: [
      BUNDLE_MOUNT,
      { name: TLS_VOLUME, mountPath: '/private-ca/ca.crt', subPath: source.key, readOnly: true },
    ],
  };
  const env = BUNDLE_VARIABLES.map((name) => ({ name, value: BUNDLE }));
  return {
    spec: {
      initContainers: [init],
      containers: [{ name: container, env, volumeMounts: [{ ...BUNDLE_MOUNT, readOnly: true }] }],
      volumes: [volumeOf(source), { name: BUNDLE_MOUNT.name, emptyDir: {} }],
    },
  };
}

/** The daemon needs the bundle at the path by which `trustInContainers` mounts it. */
export function trustInDaemon(pool: Pool, container: string): PodTemplate | undefined {
  const bundle = { spec: { containers: [{ name: container, volumeMounts: [{ ...BUNDLE_MOUNT, readOnly: true }] }] } };
  return mountedSource(pool) && mergeTemplates(trustByMount(pool, container), bundle);
}

/** The file in the runner's container that has the private CA beside the public ones. */
export function bundleOf(pool: Pool): string | undefined {
  return mountedSource(pool) && BUNDLE;
}

/** The arguments that make a container in Docker trust the CA. */
export function trustInContainers(pool: Pool): string[] | undefined {
  const variables = [...BUNDLE_VARIABLES, 'NODE_EXTRA_CA_CERTS'].map((name) => `--env=${name}=${BUNDLE}`);
  return mountedSource(pool) && [`--volume=${BUNDLE_FOLDER}:${BUNDLE_FOLDER}:ro`, ...variables];
}

/** The runner image installs what it finds in the default folder for the whole system, but needs `sudo` for that. */
export function trustInRunner(pool: Pool, container: string, canSudo: boolean): PodTemplate | undefined {
  const source = mountedSource(pool);
  if (!source) return undefined;
  const mountPath = pool.caCertificate!._options.mountPath ?? '/usr/local/share/ca-certificates/';
  const env = [
    { name: 'NODE_EXTRA_CA_CERTS', value: posix.join(mountPath, source.key) },
    ...(canSudo ? [{ name: 'RUNNER_UPDATE_CA_CERTS', value: '1' }] : []),
  ];
  // update-ca-certificates takes only files with this ending. A mounted folder would hide the image's own.
  const files = source.key.endsWith('.crt') ? [source.key] : [source.key, `${source.key}.crt`];
  const mount = { name: TLS_VOLUME, subPath: source.key, readOnly: true };
  const volumeMounts = files.map((file) => ({ ...mount, mountPath: posix.join(mountPath, file) }));
  return { spec: { containers: [{ name: container, env, volumeMounts }] } };
}
