import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { COMMON_TYPES, validate, validateProps } from './checks';
import type * as SlimFiles from './slim-files';
import { SlimCrdsProps } from './slim-props';
import { checkMetadata } from '../../rules/formats';

/** Includes any project's manifests, with each CRD slimmed to fit client-side `kubectl apply`. */
export class SlimCrds extends Construct {
  /** Every object in the files, in order. The id of a CRD is its name. */
  public readonly apiObjects: ApiObject[] = [];

  constructor(scope: Construct, id: string, props: SlimCrdsProps) {
    super(scope, id);
    props = validateProps(this, props, 'SlimCrdsProps', COMMON_TYPES);
    validate(this, (report) => checkMetadata(props, report));
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- importing the library should not load js-yaml
    const { includeFiles }: typeof SlimFiles = require('./slim-files');
    validate(this, (report) => this.apiObjects.push(...includeFiles(this, props, report)));
  }
}
