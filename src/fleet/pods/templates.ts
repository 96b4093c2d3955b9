import { posix } from 'node:path';
import { legacyPod } from './legacy';
import type * as Yaml from '../../manifests/parse';
import { named, runnerOf, variableIn } from '../../upstream';
import { HOOK_TEMPLATE, HOOK_VOLUMES, JOB_CONTAINER, LISTENER_CONTAINER } from '../../upstream/scale-set';
import { Controller, watches } from '../controllers';
import { CONFIG_MAP, familyOf, GARO_POOL, isPool, SCALE_SET } from '../kinds';
import { isA, KubeObject, reference, Template, readable } from '../objects';

// The pods that the controllers will make, in all that admission commonly judges. Nothing here asks a cluster.

export interface PlannedPod extends Template {
  readonly pool: KubeObject;
  readonly role: 'runner' | 'listener' | 'job';
  readonly namespace: string;
}

/** Without its controller, a pool's listener has no known namespace and is left out. */
export function plannedPods(
  object: KubeObject,
  controllers: readonly Controller[],
  find: (configMap: KubeObject) => KubeObject | undefined,
): PlannedPod[] {
  if (!isPool(object) || !object.spec) return [];
  const pool = readable(object);
  const controller = controllers.find((candidate) => watches(candidate, pool));
  const about = { pool: object, namespace: pool.metadata.namespace! };
  const runner = runnerPod(pool, controller);
  if (!runner?.spec) return [];
  const job = jobPod(runner, about.namespace, find);
  const listener = controller && isA(pool, SCALE_SET) && listenerPod(pool, controller);
  return [
    { ...runner, ...about, role: 'runner' },
    ...(job ? [{ ...job, ...about, role: 'job' } as const] : []),
    ...(listener ? [{ ...listener, ...about, role: 'listener', namespace: controller.namespace } as const] : []),
  ];
}

export function runnerPod(pool: KubeObject, controller?: Controller): Template | undefined {
  if (familyOf(pool) === 'legacy') return legacyPod(pool, controller);
  if (isA(pool, GARO_POOL)) return pool.spec.podTemplateSpec;
  const { template, ephemeralRunnerMetadata } = pool.spec;
  return { metadata: inherited(pool, ephemeralRunnerMetadata, template?.metadata), spec: template?.spec };
}

/** A scale set's labels pass to its pods. */
function inherited(pool: KubeObject, ...layers: Template['metadata'][]): Template['metadata'] {
  return {
    labels: Object.assign({}, pool.metadata.labels, ...layers.map((layer) => layer?.labels)),
    annotations: Object.assign({}, ...layers.map((layer) => layer?.annotations)),
  };
}

function listenerPod(pool: KubeObject, { container: { image } }: Controller): Template {
  const { metadata, spec = {} }: Template = pool.spec.listenerTemplate ?? {};
  const { containers = [], volumes = [], serviceAccountName: _ignored, ...rest } = spec;
  const given = named(containers, LISTENER_CONTAINER);
  return {
    metadata: inherited(pool, pool.spec.autoscalingListener, metadata),
    spec: {
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      restartPolicy: 'Never',
      ...rest,
      containers: [
        { ...given, name: LISTENER_CONTAINER, image: given?.image || image },
        ...containers.filter((other) => other !== given),
      ],
      volumes: [{ name: 'listener-config', emptyDir: {} }, ...volumes],
    },
  };
}

/** The ConfigMap, and the key of it, that the container hook lays over each job's pod. */
function jobTemplateSource(runner: Template, namespace: string): [KubeObject, string] | undefined {
  const container = runnerOf(runner.spec);
  const file = variableIn(container, HOOK_TEMPLATE)?.value;
  const mount =
    file &&
    container!.volumeMounts?.find(({ mountPath }) =>
      [file, posix.dirname(file)].includes(mountPath.replace(/\/$/, '')),
    );
  if (!mount) return undefined;
  const configMap = named(runner.spec?.volumes, mount.name)?.configMap;
  const path = mount.subPath ?? posix.basename(file);
  const key = configMap?.items?.find((item) => item.path === path)?.key ?? path;
  return configMap?.name ? [reference(CONFIG_MAP, configMap.name, namespace), key] : undefined;
}

/** `$job` stands for the workflow's container, whose image only the workflow knows, and `$name` for one of its services. */
function jobPod(
  runner: Template,
  namespace: string,
  find: (configMap: KubeObject) => KubeObject | undefined,
): Template | undefined {
  const [configMap, key] = jobTemplateSource(runner, namespace) ?? [];
  const text = configMap && find(configMap)?.data?.[key!];
  if (typeof text !== 'string') return undefined;
  const template = readTemplate(text, `${key} of ConfigMap ${namespace}/${configMap!.metadata.name}`);
  const { metadata, spec = {} } = readable(template) ?? {};
  const { containers = [], volumes = [] } = spec;
  const job = { ...named(containers, JOB_CONTAINER), name: 'job', image: runnerOf(runner.spec)?.image };
  const fromHook = HOOK_VOLUMES['kubernetes-novolume'].filter((name) => !named(volumes, name));
  return {
    metadata,
    spec: {
      restartPolicy: 'Never',
      ...spec,
      containers: [job, ...containers.filter(({ name }) => !name.startsWith('$'))],
      volumes: [...fromHook.map((name) => ({ name, emptyDir: {} })), ...volumes],
    },
  };
}

/** This library writes JSON, so synthesis need not load the YAML reader. */
function readTemplate(text: string, source: string): Template | undefined {
  try {
    return JSON.parse(text);
  } catch {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- slow to load
    const { parseDocuments }: typeof Yaml = require('../../manifests/parse');
    const [document] = parseDocuments(text, source);
    return document?.value as Template | undefined;
  }
}
