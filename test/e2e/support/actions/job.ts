import { randomUUID } from 'node:crypto';
import { newToken } from './protocol';
import { Runner } from '../../../cluster/support/github';

/** An action's files, by name. */
export type Action = Record<string, string>;

/** A script for `run`, an action, or an image for `uses: docker://` with its inputs. */
export type Step = string | { action: Action } | { image: string; args: string; entryPoint?: string };

/** An image, or the fields of a workflow's `container`, such as `ports` and `credentials`. */
export type Container = string | { image: string; [field: string]: unknown };

/** One job of a workflow. */
export interface Workflow {
  steps: Step[];
  container?: Container;
  services?: Record<string, Container>;
}

export class Job {
  public readonly id = randomUUID();
  /** The runner makes the job's own calls with it. */
  public readonly accessToken = newToken();
  public readonly steps: { id: string; step: Step }[];
  /** As uploaded, by the id of the step or of the job. */
  public readonly uploads = new Map<string, string>();
  /** The runner that has acquired it. */
  public runner?: Runner;
  /** `succeeded`, `failed` or `canceled`, as the runner reports, or `abandoned`. */
  public result?: string;

  constructor(
    public readonly requestId: number,
    public readonly runsOn: string,
    public readonly workflow: Workflow,
  ) {
    this.steps = workflow.steps.map((step) => ({ id: randomUUID(), step }));
  }

  public get isQueued() {
    return !this.runner && !this.result;
  }

  /** The whole log without its times. It is complete once there is a result, and also holds the steps' scripts. */
  public get log() {
    return this.logOf(this.id);
  }

  /** What each step printed, without the runner's own lines and the warnings of the hooks' Node. */
  public get outputs() {
    return this.steps.map(({ id }) =>
      this.logOf(id)
        .replace(/^##\[group\][^]*?^##\[endgroup\]\n/gm, '')
        .replace(/^(##)?\[command\].*\n/gm, '')
        .replace(/^\(node:\d+\) .*\n\(Use .*\n/gm, '')
        .trim(),
    );
  }

  private logOf(id: string) {
    return (this.uploads.get(id) ?? '').replace(/^\d{4}-\S+Z /gm, '');
  }
}
