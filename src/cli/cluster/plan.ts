import { print, report } from './output';
import { asJson, asMarkdown, asText } from './plan-output';
import { place, readBundle } from '../../cluster/change/manifests';
import { ownershipOf } from '../../cluster/change/ownership';
import { planFromCluster } from '../../cluster/change/plan/from-cluster';
import { OFFLINE, planFromFolder } from '../../cluster/change/plan/from-folder';
import { Plan } from '../../cluster/change/plan/model';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { KubeObject } from '../../fleet/objects';

const FORMATS = { text: asText, markdown: asMarkdown, json: asJson };

type Options = ClusterOptions & { from?: string; format: keyof typeof FORMATS };

export async function plan(directory: string, options: Options): Promise<void> {
  const manifests = readBundle(directory, report);
  const result = options.from ? await offline(options.from, manifests) : await againstCluster(options, manifests);
  print(FORMATS[options.format](result));
  if (result.unsafe.length) process.exitCode = 1;
}

async function offline(from: string, manifests: readonly KubeObject[]): Promise<Plan> {
  const earlier = readBundle(from, report, { mayBeEmpty: true });
  if (!earlier.length) report(`warning: ${from} holds no Kubernetes objects, so everything counts as new.`);
  return planFromFolder(await place(OFFLINE, earlier, report), await place(OFFLINE, manifests, report));
}

async function againstCluster(options: ClusterOptions, manifests: readonly KubeObject[]): Promise<Plan> {
  const cluster = await Cluster.connect(options);
  const objects = await place(cluster, manifests, report);
  report(`Comparing with ${await cluster.contextName()}`);
  return planFromCluster(cluster, objects, { ownership: await ownershipOf(cluster, objects) });
}
