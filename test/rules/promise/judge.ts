import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { App, Chart } from 'cdk8s';
import { RunnerCrds, ScaleSetController } from '../../../src';
import { DEFINITIONS } from '../../../src/crds';
import { controllersAmong } from '../../../src/fleet/controllers';
import { plannedPods } from '../../../src/fleet/pods/templates';
import { FAMILIES } from '../../../src/upstream';
import { Api } from '../../cluster/support/api';
import { ControlPlane } from '../../support/control-plane';
import { SHARED } from '../../support/paths';

const FOREIGN_KINDS = {
  'monitoring.coreos.com': ['prometheus', 'ServiceMonitor', 'PodMonitor', 'PrometheusRule'],
  'cert-manager.io': ['cert-manager', 'Certificate', 'Issuer'],
};

/** Asks a real API server about objects and about the pods that will be made from them, in dry runs. */
export class Judge {
  private readonly api: Api;
  private readonly answers = new Map<string, Promise<string | undefined>>();
  private controllers: any[] = [];

  constructor(private readonly cluster: ControlPlane) {
    this.api = new Api(cluster);
  }

  public async start() {
    const [crds, platform] = ['Crds', 'Platform'].map((id) => new Chart(new App(), id));
    for (const group of FAMILIES) new RunnerCrds(crds, group, { group });
    new ScaleSetController(platform, 'Arc', { includeCrds: false });
    this.controllers = controllersAmong(platform.toJson());
    this.cluster.kubectl(['create', '-f', '-'], crds.toJson());
    for (const [group, [folder, ...kinds]] of Object.entries(FOREIGN_KINDS)) {
      for (const kind of kinds) {
        const file = join(SHARED, 'upstream/crds', folder, `${group}_${kind.toLowerCase()}s.yaml`);
        if (existsSync(file)) this.cluster.kubectl(['create', '-f', file]);
        else await this.api.create(crdWithoutSchema(group, kind));
      }
    }
    await this.cluster.waitForCrds();
  }

  /** The server's first refusal, if it has one. */
  public async refusalOf(objects: any[]) {
    for (const object of [...objects, ...objects.flatMap((one) => this.madeFrom(one, objects))]) {
      await this.prepare(object);
      // kubectl refuses a field that the server does not know, and a controller does not.
      const refusal = await this.once(
        object,
        `?dryRun=All${objects.includes(object) ? '&fieldValidation=Strict' : ''}`,
      );
      if (refusal) return refusal;
    }
    return undefined;
  }

  private madeFrom(object: any, all: any[]) {
    const { kind, spec, metadata } = object;
    const own = kind === 'Deployment' ? spec.template : spec?.jobTemplate?.spec.template;
    const find = (wanted) => all.find((one) => one.kind === wanted.kind && one.metadata.name === wanted.metadata.name);
    const templates = own ? [{ ...own, namespace: metadata.namespace }] : plannedPods(object, this.controllers, find);
    const sets = kind === 'RunnerSet' ? [statefulSetOf(object, templates[0])] : [];
    // A scale set has the metadata of the other objects that its controller makes.
    const others = Object.keys(kind === 'AutoscalingRunnerSet' ? spec : {})
      .filter((key) => key.endsWith('Metadata'))
      .map((key) => ({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { ...spec[key], name: 'a', namespace: 'default' },
      }));
    return [...templates.map(podOf), ...sets, ...others];
  }

  /** Creates what an object names and a cluster would have: its namespace, its account and its classes. */
  private async prepare({ kind, metadata: { namespace }, spec }: any) {
    const create = (type: string, name: string | undefined, fields: object = {}) => {
      const [apiVersion, ofKind] = type.split(' ');
      return name && this.once({ apiVersion, kind: ofKind, metadata: { name }, ...fields });
    };
    await create('v1 Namespace', namespace);
    if (kind !== 'Pod') return;
    const account = spec.serviceAccountName || spec.serviceAccount || 'default';
    await create('v1 ServiceAccount', account, { metadata: { name: account, namespace } });
    await create('scheduling.k8s.io/v1 PriorityClass', spec.priorityClassName, { value: 1 });
    await create('node.k8s.io/v1 RuntimeClass', spec.runtimeClassName, { handler: 'runc' });
  }

  private once(object: any, query = '') {
    const key = query + JSON.stringify(object);
    if (!this.answers.has(key)) this.answers.set(key, this.send(object, query));
    return this.answers.get(key)!;
  }

  private async send(object: any, query: string, tries = 20): Promise<string | undefined> {
    try {
      await this.api.create(object, query);
      return undefined;
    } catch (error: any) {
      const { reason, message } = error.status ?? error;
      // Admission reads classes from a cache, which may lag behind their creation.
      if (/no PriorityClass with name/.test(message) && tries > 1) {
        await sleep(100);
        return this.send(object, query, tries - 1);
      }
      // The server looks for a namesake last.
      return reason === 'AlreadyExists' ? undefined : `${object.kind}: ${message}`;
    }
  }
}

/** What a class decides is left out where there is one, since only the cluster knows whether the two agree. */
function podOf({ namespace, metadata, spec }: any) {
  const ofClasses = {
    ...(spec.priorityClassName && { priority: undefined, preemptionPolicy: spec.preemptionPolicy && undefined }),
    ...(spec.runtimeClassName && { overhead: undefined }),
  };
  const pod = { metadata: { ...metadata, name: 'pod', namespace }, spec: { ...spec, ...ofClasses } };
  return { apiVersion: 'v1', kind: 'Pod', ...pod };
}

function statefulSetOf({ metadata: { name, namespace }, spec }: any, pod: any) {
  const fields = Object.keys(spec).filter((key) => key in DEFINITIONS['k8s.StatefulSetSpec'].properties!);
  const template = { metadata: pod.metadata, spec: { ...pod.spec, restartPolicy: 'Always' } };
  const own = { ...Object.fromEntries(fields.map((key) => [key, spec[key]])), template };
  return { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata: { name: `${name}-abcde`, namespace }, spec: own };
}

/** Without ../shared, only the metadata of other projects' kinds is judged. */
function crdWithoutSchema(group: string, kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}
