import { once } from 'node:events';
import { createServer, ServerResponse } from 'node:http';
import { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Runner } from './runner';
import { Job } from '../../e2e/support/actions/job';
import { NODE_ADDRESS } from '../machine/addresses';

const SECONDS_TO_DIE = 6;

/** Holds a job in the middle of a step until the test lets it go on. */
export class Gate {
  /** The step, which prints nothing. */
  public step = '';
  private waiting?: ServerResponse;
  private readonly server = createServer((_, response) => (this.waiting = response));

  /** Waits until the job is at this gate. One that ends before throws. */
  public async reachedBy(runner: Runner, job: Job) {
    await runner.until('the gate', () => this.waiting || job.result);
    if (!this.waiting) throw new Error(`the job's result is "${job.result}" before the gate:\n${job.log}`);
  }

  /**
   * Waits until the job is at this gate, calls `meanwhile`, and lets the job go on. Gives what its steps printed, as
   * `Runner.run` does.
   */
  public async pass(runner: Runner, job: Job, meanwhile: () => Promise<unknown>) {
    await this.reachedBy(runner, job);
    await meanwhile();
    this.waiting!.end();
    return runner.outputsOf(job);
  }

  /**
   * Like `pass`, for something that might end the job. The job stays at the gate for long enough to be hit by a signal,
   * so a slow machine can hide a fault but cannot fail a sound pod.
   */
  public survive(runner: Runner, job: Job, blow: () => Promise<unknown>) {
    return this.pass(runner, job, () => blow().then(() => sleep(SECONDS_TO_DIE * 1000)));
  }

  public async start() {
    this.waiting = undefined;
    await once(this.server.listen(0, NODE_ADDRESS), 'listening');
    this.step = `curl -sS http://${NODE_ADDRESS}:${(this.server.address() as AddressInfo).port}`;
  }

  public stop() {
    this.server.close().closeAllConnections();
  }
}

/** Gives each test a closed gate. */
export function useGate() {
  const gate = new Gate();
  beforeEach(() => gate.start());
  afterEach(() => gate.stop());
  return gate;
}
