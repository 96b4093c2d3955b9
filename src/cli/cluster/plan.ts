import { connectWith } from './connect';
import { print, printLines, report } from './output';
import { asJson, asLines, asMarkdown } from './plan-output';
import { changeFor } from '../../cluster/change/change';
import { Acceptance } from '../../cluster/change/findings';
import { place, readBundle } from '../../cluster/change/manifests';
import { OFFLINE, planFromFolder } from '../../cluster/change/offline';
import { Plan } from '../../cluster/change/plan/model';
import { ClusterOptions } from '../../cluster/client/kubectl';

const FORMATS = { markdown: asMarkdown, json: asJson };

type Options = ClusterOptions &
  Acceptance & { name?: string; pool?: string; from?: string; format: 'text' | keyof typeof FORMATS };

export async function plan(directory: string, options: Options): Promise<void> {
  const result = options.from
    ? await offline(directory, options.from, options)
    : await againstCluster(directory, options);
  if (options.format === 'text') printLines(asLines(result));
  else print(FORMATS[options.format](result));
  if (result.unsafe.length) process.exitCode = 1;
}

async function offline(directory: string, from: string, options: Options): Promise<Plan> {
  const manifests = readBundle(directory, report);
  const earlier = readBundle(from, report, { mayBeEmpty: true });
  if (!earlier.length) report(`warning: ${from} holds no Kubernetes objects, so everything counts as new.`);
  return planFromFolder(await place(OFFLINE, earlier, report), await place(OFFLINE, manifests, report), options);
}

async function againstCluster(directory: string, options: Options): Promise<Plan> {
  const { cluster, manifests, context, isWhole } = await connectWith(directory, options);
  report(`Comparing with ${context}`);
  return (await changeFor(cluster, manifests, { ...options, isWhole, prune: !options.pool, isPreview: true, report }))
    .plan;
}
