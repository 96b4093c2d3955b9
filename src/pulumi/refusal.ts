import { HiddenInput } from './inputs';
import { messageOf } from './secrets';
import type { KeyPath } from '../manifests';
import { FindingWith } from '../rules/finding';
import { ValidationError } from '../rules/problem';

/** Why a synthesis with stand-ins failed, and which inputs its problems point to. */
export class Refusal {
  /** None, if a user's own code has thrown. */
  public readonly problems: readonly FindingWith<'path'>[];
  public readonly message: string;
  /** The same for two refusals that differ only in the values that they quote. */
  public readonly key: string;
  private readonly paths: KeyPath[];
  private readonly faults: string[];

  constructor(
    public readonly error: unknown,
    standIns: Iterable<unknown>,
  ) {
    const { construct = '', problems = [] } = error instanceof ValidationError ? error : {};
    this.problems = problems;
    this.message = messageOf(error);
    this.paths = problems.map(({ path }) => path.map((key) => (typeof key === 'object' ? key.index : key)));
    this.faults = problems.map(({ code }, at) => JSON.stringify([construct, this.paths[at], code]));
    const quotes = [...standIns].flatMap((value) => [`${JSON.stringify(value)}`, String(value)]);
    quotes.sort((one, other) => other.length - one.length);
    this.key = this.faults.join() || quotes.reduce((text, quote) => text.replaceAll(quote, ''), this.message);
  }

  /** Whether a problem lies at the input, inside it, or at a prop that holds it. */
  public blames(input: HiddenInput): boolean {
    return this.closenessOf(input) > 0;
  }

  /** Whether a problem lies at exactly this input. */
  public isAt({ path }: HiddenInput): boolean {
    return this.paths.some((own) => own.length === path.length && sharedLength(own, path) > 0);
  }

  /** The inputs, with those that a problem's path fits best first. */
  public bySuspicion(inputs: readonly HiddenInput[]): HiddenInput[] {
    return [...inputs].sort((one, other) => this.closenessOf(other) - this.closenessOf(one));
  }

  /** Whether it has some of another's problems, and no more. */
  public isPartOf(other: Refusal): boolean {
    return this.faults.length > 0 && this.faults.every((fault) => other.faults.includes(fault));
  }

  /** The keywords that the problems offer, each as the head of a form. */
  public keywordForms(): unknown[][] {
    return this.problems.flatMap(({ options = [] }) =>
      options.map((one) => [one, ...options.filter((other) => other !== one)]),
    );
  }

  private closenessOf({ path }: HiddenInput): number {
    // A pool's arguments hold its controller's, and the controller's `poolDefaults` are reported as the pool's props.
    const ofController = path[0] === 'controller' ? path.slice(1) : path;
    const places = [path, ofController, ofController[0] === 'poolDefaults' ? ofController.slice(1) : ofController];
    return Math.max(0, ...places.flatMap((place) => this.paths.map((own) => sharedLength(own, place))));
  }
}

/** The length of the shorter path if the other starts with it, or else 0. */
function sharedLength(one: KeyPath, other: KeyPath): number {
  const length = Math.min(one.length, other.length);
  return one.slice(0, length).every((key, at) => key === other[at]) ? length : 0;
}
