import { Broker } from './actions/broker';
import { Job, Workflow } from './actions/job';
import { listOf, newToken } from './actions/protocol';
import { Registration } from './actions/registration';
import { RunService } from './actions/run-service';
import { ScaleSet, ScaleSets } from './actions/scale-sets';
import { Answer, Call, GitHub } from '../../cluster/support/github';

/**
 * Adds the services that scale sets and runners talk to. They have no public reference; this follows GitHub's Go client
 * and the runner's source.
 */
export class ActionsService extends GitHub {
  public scaleSets: ScaleSet[] = [];
  public readonly jobs: Job[] = [];
  public readonly groups = ['Default', 'shop'].map((name, index) => ({ id: index + 1, name }));
  /** What a registration token is exchanged for. */
  public readonly adminToken = newToken();
  public readonly registration = new Registration(this);
  private readonly sets = new ScaleSets(this);
  private readonly broker = new Broker(this);
  private readonly runService = new RunService(this, (job, news) => this.sets.tell(job, news));

  /** Queues a job for a scale set, a label or one runner, by name. */
  public queue(runsOn: string, workflow: Workflow) {
    const job = new Job(this.nextId(), runsOn, workflow);
    this.jobs.push(job);
    this.sets.tell(job, 'JobAssigned');
    return job;
  }

  /** Ends the jobs that have no result, as GitHub does once their runners have long been silent. */
  public abandonJobs() {
    for (const job of this.jobs) this.runService.complete(job, 'abandoned');
  }

  protected async answer(call: Call): Promise<Answer> {
    const registering = this.registration.answer(call);
    if (registering) return registering;
    const [, service] = call.path.split('/');
    if (service === 'broker') return this.broker.answer(call);
    if (['run', 'twirp', 'files'].includes(service) || call.path.startsWith('/actions/build/')) {
      return this.runService.answer(call);
    }
    if (service !== 'actions') return super.answer(call);

    if (call.bearer !== this.adminToken) return [401, {}];
    const [, collection, id, part] =
      /\/(runnerscalesets|runnergroups|agents|queues)\/?(\d+)?\/?(\w+)?/.exec(call.path) ?? [];
    if (collection === 'runnergroups') {
      return listOf(this.groups.filter(({ name }) => name === call.query.get('groupName')));
    }
    return collection === 'agents'
      ? this.agents(call, Number(id))
      : this.sets.answer(call, collection, Number(id), part);
  }

  private agents({ method, query }: Call, id: number): Answer {
    if (!id) return listOf(this.runners.filter(({ name }) => name === query.get('agentName')));
    const runner = this.runners.find((candidate) => candidate.id === id);
    // The controller removes each runner twice, and takes anything but 204 for a failure.
    if (!runner && method === 'DELETE') return [204];
    if (!runner) return [404, { typeName: 'AgentNotFoundException', message: 'no such runner' }];
    if (method === 'GET') return [200, runner];
    return runner.busy ? [400, { typeName: 'JobStillRunningException', message: 'busy' }] : this.remove(id);
  }
}
