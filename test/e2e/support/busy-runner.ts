import { setTimeout } from 'node:timers/promises';
import { useStage } from './stage';
import { EPHEMERAL_RUNNER, SCALE_SET } from '../../../src/fleet/kinds';

type Stage = ReturnType<typeof useStage>;

/** Longer than a deletion in the foreground takes to reach a pod. */
const GRACE_MS = 20_000;

/** Gives a job to the scale set's runner that has this image. The result ends the job, if its pod is untouched. */
export async function startJob(stage: Stage, image: string, namespace = 'ci') {
  const pod = await stage.until('a runner', async () =>
    (await stage.pods(namespace)).find(({ spec }) => spec.containers[0].image === image),
  );
  stage.github.runners.find(({ name }) => name === pod.metadata.name)!.busy = true;
  await stage.api.setStatus({ ...pod, ...EPHEMERAL_RUNNER }, { jobRequestId: 1, jobId: 'job' });
  return async () => {
    expect((await stage.pods(namespace)).map(({ metadata }) => metadata.uid)).toContain(pod.metadata.uid);
    await stage.finishJob(pod.metadata.name, namespace);
  };
}

/** Gives a pool's runner a job, and expects a change that deletes the pool to wait for it. */
export async function expectJobToOutlive(
  stage: Stage,
  image: string,
  change: () => Promise<unknown>,
  namespace = 'ci',
) {
  const finishJob = await startJob(stage, image, namespace);
  const isGoing = async () =>
    (await stage.api.list(SCALE_SET, namespace)).some(({ metadata }) => metadata.deletionTimestamp);
  const job = async () => {
    await stage.until('the deletion to begin', isGoing);
    await setTimeout(GRACE_MS);
    await finishJob();
  };
  await Promise.all([change(), job()]);
}
