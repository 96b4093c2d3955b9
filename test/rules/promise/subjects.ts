import { App, Chart } from 'cdk8s';
import type { Case } from './generate';
import * as library from '../../../src';
import { COMMON_TYPES } from '../../../src/constructs/common/checks';
import { GARO_TYPES } from '../../../src/constructs/garo/types';
import { LEGACY_TYPES } from '../../../src/constructs/legacy/types';
import { SCALE_SET_TYPES } from '../../../src/constructs/scale-set/types';

const pool = (name: string, weight: number) => ({ name, weight, container: 'runner' });

/** The constructs, each with its share of the cases and the name of its main container. */
export const SUBJECTS = [
  pool('RunnerScaleSet', 40),
  pool('RunnerDeployment', 10),
  pool('RunnerSet', 14),
  pool('GaroRunnerPool', 10),
  { name: 'ScaleSetController', weight: 8, container: 'manager' },
  { name: 'LegacyController', weight: 12, container: 'manager' },
  { name: 'GaroOperator', weight: 5, container: 'github-actions-runner-operator' },
  { name: 'RunnerCrds', weight: 1, container: '' },
];

/** CRDs are slow to send, so RunnerCrds stands for them, with the smallest group. Defaults are a pool's own props. */
const NOT_GENERATED = ['controller', 'includeCrds', 'crdOptions', 'group', 'poolDefaults'];

const TEXT = { type: 'string' };
const options = (name: string) => ({ $ref: `props.${name}Options` });
const factory = (properties: object) => ({ isFactory: true, properties });

/** The schemas of all props, and each class with a field for each of its factories that takes one argument. */
export const DEFINITIONS: Record<string, any> = {
  ...Object.assign({}, ...[COMMON_TYPES, SCALE_SET_TYPES, LEGACY_TYPES, GARO_TYPES].map((types) => types.definitions)),
  GitHubScope: factory({ organization: TEXT }),
  GitHubAuth: factory({ fromSecretName: TEXT, token: TEXT, app: options('GitHubApp') }),
  CaCertificate: factory({ fromConfigMap: TEXT, fromPem: TEXT }),
  ContainerMode: factory({
    dind: options('Dind'),
    kubernetes: options('KubernetesMode'),
    kubernetesNoVolume: options('KubernetesNoVolume'),
  }),
  RunnerScaling: factory({ fixed: { type: 'integer' }, auto: options('Autoscaling') }),
  WebhookSecret: factory({ fromSecretName: TEXT, fromValue: TEXT }),
  WebhookCertificate: factory({ fromIssuer: options('CertificateIssuer'), fromSecret: options('CertificateSecret') }),
};

for (const { name } of SUBJECTS) {
  const fields = Object.entries(DEFINITIONS[`props.${name}Props`].properties);
  // `basicsOf` has the required ones.
  DEFINITIONS[`props.${name}Props`] = {
    properties: Object.fromEntries(fields.filter(([field]) => !NOT_GENERATED.includes(field))),
  };
}

function withFactories(value: any): any {
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(withFactories);
  const { $: type, ...fields } = value;
  const entries = Object.entries(fields).map(([key, field]) => [key, withFactories(field)]);
  return type ? library[type][entries[0][0]](entries[0][1]) : Object.fromEntries(entries);
}

/** What a construct needs besides the props that are under test. */
function basicsOf(construct: string, chart: Chart): object {
  const auth = library.GitHubAuth.fromSecretName('github');
  const inPool = (kind: any, attributes: object) => ({
    controller: kind.fromAttributes(chart, 'Controller', { namespace: 'system', ...attributes }),
    github: library.GitHubScope.organization('acme'),
    namespace: 'ci',
  });
  switch (construct) {
    case 'RunnerScaleSet':
      return { ...inPool(library.ScaleSetController, { version: '0.14.2', serviceAccountName: 'arc' }), auth };
    case 'RunnerDeployment':
    case 'RunnerSet':
      return inPool(library.LegacyController, { hasWebhookServer: true });
    case 'GaroRunnerPool':
      return { ...inPool(library.GaroOperator, { hasApp: true }), maxRunners: 30 };
    case 'RunnerCrds':
      return { group: 'garo' };
    default:
      return { includeCrds: false, ...(construct === 'LegacyController' && { auth }) };
  }
}

export function synthesise({ construct, props }: Case): any[] {
  const chart = new Chart(new App(), 'Chart');
  new library[construct](chart, 'Subject', { ...basicsOf(construct, chart), ...withFactories(props) });
  return chart.toJson();
}
