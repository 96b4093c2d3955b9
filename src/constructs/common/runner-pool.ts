import { ApiObject } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { GrantOptions, ISubject, JobAccess } from './job-access';
import * as k8s from '../../k8s';

/** A pool of any controller. */
export interface IRunnerPool extends IConstruct {
  /** The name of the pool's object. */
  readonly name: string;
  /** The namespace of the pool and its runners. */
  readonly namespace: string;
  /** What workflows write after `runs-on:`. It is a scale set's name, or another pool's labels as a list in JSON. */
  readonly runsOn: string;
  /** The same as a list, for programs that generate workflows. */
  readonly runsOnLabels: string[];
  /** Labels that select the pool's runner pods within its namespace. */
  readonly podSelector: { [label: string]: string };
  /** Labels that select the pods in which jobs run. */
  readonly jobPodSelector: { [label: string]: string };
  /** The ServiceAccount of the pool's jobs. It is one of their own, unless a template names another. */
  readonly subject: ISubject;
  /** The pool's object, for JSON patches. */
  readonly apiObject: ApiObject;

  /** Lets the pool's jobs do what a rule allows. */
  grantJobs(rule: k8s.PolicyRule, options?: GrantOptions): void;
}

/** What the pools of all controllers have in common. */
export abstract class RunnerPoolBase extends Construct implements IRunnerPool {
  public abstract readonly name: string;
  public abstract readonly namespace: string;
  public abstract readonly runsOn: string;
  public abstract readonly runsOnLabels: string[];
  public abstract readonly apiObject: ApiObject;
  /** @internal */
  protected abstract readonly _jobs: JobAccess;

  public get podSelector(): { [label: string]: string } {
    return { ...this._jobs.pods.podSelector };
  }

  public get jobPodSelector(): { [label: string]: string } {
    return this._jobs.selector();
  }

  public get subject(): ISubject {
    return this._jobs.subject();
  }

  public grantJobs(rule: k8s.PolicyRule, options?: GrantOptions): void {
    this._jobs.grant(rule, options);
  }
}
