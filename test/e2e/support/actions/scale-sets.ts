import { randomUUID } from 'node:crypto';
import { Job } from './job';
import { listOf, longPoll } from './protocol';
import { Answer, Call } from '../../../cluster/support/github';
import type { ActionsService } from '../actions-service';

export interface ScaleSet {
  id: number;
  name: string;
  labels: { name: string }[];
  /** How many unfinished jobs GitHub has assigned to it. A test that runs no real job sets this. */
  jobs: number;
  /** What its listener has yet to be told of jobs. */
  messages?: object[];
}

export type JobNews = 'JobAssigned' | 'JobStarted' | 'JobCompleted';

/** What the scale-set controller and its listeners call. */
export class ScaleSets {
  /** By scale set, the number of jobs that its listener last heard. */
  private readonly announced = new Map<number, number>();

  constructor(private readonly github: ActionsService) {}

  /** Tells the job's scale set, if it has one. */
  public tell(job: Job, messageType: JobNews) {
    const scaleSet = this.github.scaleSets.find(({ name }) => name === job.runsOn);
    if (!scaleSet) return;
    scaleSet.jobs += { JobAssigned: 1, JobStarted: 0, JobCompleted: -1 }[messageType];
    (scaleSet.messages ??= []).push({
      messageType,
      jobId: job.id,
      runnerRequestId: job.requestId,
      workflowRunId: job.requestId,
      ownerName: 'acme',
      repositoryName: 'shop',
      runnerId: job.runner?.id,
      runnerName: job.runner?.name,
      result: job.result,
    });
  }

  public async answer(call: Call, collection: string, id: number, part?: string): Promise<Answer> {
    if (!id) return this.all(call);
    const scaleSet = this.github.scaleSets.find((candidate) => candidate.id === id);
    if (!scaleSet) return [404, {}];
    if (collection === 'queues') return this.queue(call, scaleSet);
    if (part === 'sessions') return this.session(call, scaleSet);
    if (part !== 'generatejitconfig') return this.one(call, scaleSet);
    const { runner, config } = this.github.registration.justInTime(`scale-sets/${id}`, call.body.name, [scaleSet.name]);
    return [200, { runner: { id: runner.id, name: runner.name, runnerScaleSetId: id }, encodedJITConfig: config }];
  }

  private all({ method, query, body }: Call): Answer {
    const { scaleSets, groups } = this.github;
    if (method === 'GET') return listOf(scaleSets.filter(({ name }) => name === query.get('name')));
    const runnerGroupName = groups.find(({ id }) => id === body.runnerGroupId)?.name;
    scaleSets.push({ ...body, id: this.github.nextId(), runnerGroupName, jobs: 0 });
    return [200, scaleSets.at(-1)];
  }

  private one({ method, body }: Call, scaleSet: ScaleSet): Answer {
    const group = this.github.groups.find(({ id }) => id === body?.runnerGroupId);
    const changes = { ...(body?.name && { name: body.name }), ...(group && { runnerGroupName: group.name }) };
    if (method !== 'DELETE') return [200, Object.assign(scaleSet, changes)];
    this.github.scaleSets = this.github.scaleSets.filter((other) => other !== scaleSet);
    return [204];
  }

  private session({ method }: Call, scaleSet: ScaleSet): Answer {
    if (method === 'DELETE') return [204];
    const session = {
      sessionId: randomUUID(),
      runnerScaleSet: scaleSet,
      statistics: { totalAssignedJobs: scaleSet.jobs },
      messageQueueUrl: `${this.github.url}/actions/queues/${scaleSet.id}`,
      messageQueueAccessToken: this.github.adminToken,
    };
    return [200, session];
  }

  private async queue(call: Call, scaleSet: ScaleSet): Promise<Answer> {
    if (call.method === 'DELETE') return [204];
    return longPoll(call, 1, () => {
      if (scaleSet.jobs === (this.announced.get(scaleSet.id) ?? 0) && !scaleSet.messages?.length) return undefined;
      this.announced.set(scaleSet.id, scaleSet.jobs);
      const statistics = { totalAssignedJobs: scaleSet.jobs };
      const body = JSON.stringify(scaleSet.messages?.splice(0) ?? []);
      return [200, { messageId: this.github.nextId(), messageType: 'RunnerScaleSetJobMessages', body, statistics }];
    });
  }
}
