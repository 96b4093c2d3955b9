import { Pod } from './pod';
import { Job, Step, Workflow } from '../../e2e/support/actions/job';
import { ActionsService } from '../../e2e/support/actions-service';

/** A pod whose container `runner` holds GitHub's runner, which registers under the pod's name. */
export class Runner extends Pod {
  constructor(
    namespace: string,
    name: string,
    private readonly github: ActionsService,
  ) {
    super(namespace, name);
  }

  /** The pod that its hook makes for a job, in the Kubernetes modes. */
  public get jobPod() {
    return new Pod(this.namespace, `${this.name}-workflow`);
  }

  /** Waits until it first asks for a job, and gives that time in milliseconds since 1970. */
  public listening() {
    const { accounts } = this.github.registration;
    const account = () => accounts.find(({ runner }) => runner.name === this.name);
    return this.until('a runner that listens', () => account()?.listeningAt);
  }

  /** Whether the daemon in this container, by its own log, served requests before the runner first asked for a job. */
  public async listenedAfterDocker(daemon = 'dind') {
    const listeningAt = await this.listening();
    const serving = /time="(\S+)" level=info msg="API listen on/;
    return listeningAt >= Date.parse(await this.until('Docker', async () => serving.exec(await this.log(daemon))?.[1]));
  }

  /** Runs a job, and gives what each step printed. A job that does not succeed throws, with its log. */
  public async run(workflow: Workflow | Step[]) {
    return this.outputsOf(this.queue(workflow));
  }

  public queue(workflow: Workflow | Step[]) {
    return this.github.queue(this.name, Array.isArray(workflow) ? { steps: workflow } : workflow);
  }

  public resultOf(job: Job) {
    return this.until("the job's result", () => job.result);
  }

  /** Waits for a queued job, as `run` does. */
  public async outputsOf(job: Job) {
    const result = await this.resultOf(job);
    if (result !== 'succeeded') throw new Error(`the job's result is "${result}":\n${job.log}`);
    return job.outputs;
  }
}
