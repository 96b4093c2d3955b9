import { Construct } from 'constructs';
import { registerFleet } from './fleet';
import { IScaleSetController } from './interface';
import { ScaleSetControllerAttributes } from './props';
import { checkText, DNS_LABEL, OBJECT_NAME, REGISTRY } from '../../../rules/formats';
import { within } from '../../../rules/problem';
import { checkVersion } from '../../../rules/releases';
import { validate, validateProps } from '../../common/checks';
import { checkOptions } from '../pool/checks';
import { SCALE_SET_TYPES } from '../types';

export class ImportedController extends Construct implements IScaleSetController {
  public readonly version: string;
  public readonly namespace: string;
  public readonly serviceAccountName: string;
  public readonly watchNamespace?: string;

  constructor(scope: Construct, id: string, attributes: ScaleSetControllerAttributes) {
    super(scope, id);
    attributes = validateProps(this, attributes, 'ScaleSetControllerAttributes', SCALE_SET_TYPES);
    this.version = attributes.version;
    this.namespace = attributes.namespace;
    this.serviceAccountName = attributes.serviceAccountName;
    this.watchNamespace = attributes.watchNamespace ?? undefined;

    validate(this, (report) => {
      checkVersion(this.version, report);
      checkText(this.namespace, DNS_LABEL, ['namespace'], report);
      checkText(this.watchNamespace, DNS_LABEL, ['watchNamespace'], report);
      checkText(this.serviceAccountName, OBJECT_NAME, ['serviceAccountName'], report);
      checkText(attributes.imageRegistry, REGISTRY, ['imageRegistry'], report);
      checkOptions(attributes.poolDefaults ?? {}, this.version, within(report, 'poolDefaults'));
    });
    registerFleet(this, attributes);
  }
}
