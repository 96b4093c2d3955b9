import { KubeObject } from '../../fleet/objects';
import { Log } from '../client/cluster';

/** One stage of `apply` or `delete`. */
export interface Step {
  readonly title: string;
  readonly objects?: readonly KubeObject[];
  run(): Promise<void>;
}

export async function runSteps(steps: readonly Step[], report: Log): Promise<void> {
  for (const [index, step] of steps.entries()) {
    report(`[${index + 1}/${steps.length}] ${step.title}`);
    await step.run();
  }
}
