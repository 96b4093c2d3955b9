import { Yaml } from 'cdk8s';
import { Construct } from 'constructs';
import { plainValue } from '../../manifests/scalars';
import { elementAt, hex, PathSegment, Report, show } from '../../rules/problem';

const UNREADABLE = /[\x7f-\x9f\u2028\u2029\ufffe\uffff\p{Surrogate}]/u;
const BREAKS_CDK8S = ['constructor', '__proto__', '<<'];

/** Reports each string that cdk8s would write so that kubectl reads something else, or refuses the file. */
export function checkWritable(root: unknown, report: Report): void {
  const path: PathSegment[] = [];

  function visit(value: unknown): void {
    if (typeof value === 'string') {
      const fault = faultOf(value);
      if (fault) report([...path], 'unwritable', ...fault);
    } else if (Array.isArray(value)) {
      value.forEach((item, index) => visitChild(elementAt(item, index), item));
    } else if (typeof value === 'object' && value !== null && !Construct.isConstruct(value)) {
      for (const key of Object.keys(value)) {
        if (BREAKS_CDK8S.includes(key)) {
          report([...path, key], 'unwritable', 'is a key that cdk8s cannot write', 'use another');
        }
        // A factory keeps its options under `_options`, which is no part of the user's path.
        if (key === '_options') visit(Reflect.get(value, key));
        else visitChild(key, Reflect.get(value, key));
      }
    }
  }

  function visitChild(segment: PathSegment, child: unknown): void {
    path.push(segment);
    if (typeof segment === 'string') visit(segment);
    visit(child);
    path.pop();
  }

  visit(root);
}

function faultOf(text: string): [message: string, fix: string, consequence?: string] | undefined {
  const [character] = UNREADABLE.exec(text) ?? [];
  if (character) {
    return [`has the character U+${hex(character)}, which kubectl misreads in cdk8s's YAML`, 'remove or encode it'];
  }
  if (text.includes('\n')) {
    return hasFragileSpace(text)
      ? ["has white space that changes in cdk8s's YAML", 'remove leading tabs, and spaces on otherwise empty lines']
      : undefined;
  }
  if (plainValue(text) !== undefined && Yaml.stringify(text) === `${text}\n`) {
    const message = `(${show(text)}) is written by cdk8s without quotes`;
    return [message, 'spell it another way, or take it from a ConfigMap made elsewhere', 'kubectl would read a number'];
  }
  return undefined;
}

function hasFragileSpace(text: string): boolean {
  if (/^\n*\t/.test(text) || text.trim() === '') return true;
  return text.includes('\n \n') && Yaml.stringify(text).startsWith('"');
}
