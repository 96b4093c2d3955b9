import { checkImage, checkWorkload } from './workload';
import { GARO_OPERATOR } from '../../sources/charts/garo-operator';
import { missingCredential } from '../../sources/wordings';
import { named } from '../../upstream';
import { GARO_POOL, VARIABLES } from '../../upstream/garo';
import { CheckedObject, CheckedRelease } from '../checked';

const NO_APP = 'the operator cannot sign in as the App';

export function checkGaroOperator(checked: CheckedRelease): void {
  const { values, reporter } = checked;
  checkImage(checked);
  checkWorkload(values, reporter);
  const { enabled, existingSecret } = values.githubapp ?? {};
  for (const key of enabled && !existingSecret ? ['integrationId', 'privateKey'] : []) {
    if (!values.githubapp[key]) reporter.gap(['githubapp', key], missingCredential(NO_APP));
  }
}

/** A garo pool needs a token of its own, unless an operator among the files has an App. */
export function checkGaroTokens(objects: CheckedObject[], releases: CheckedRelease[]): void {
  const operators = releases.filter(({ release }) => release.chart === GARO_OPERATOR);
  const hasApp = ({ values }: CheckedRelease): unknown =>
    values.githubapp?.enabled || named(values.extraEnv, VARIABLES.appId);
  if (!operators.length || operators.some(hasApp)) return;
  for (const { object, reporter } of objects) {
    if (object.kind !== GARO_POOL.kind || object.spec?.tokenRef?.name) continue;
    reporter.gap('spec.tokenRef', {
      code: 'credentials',
      message: "is missing, and the operator's values have no App",
      consequence: 'no runner registers',
      fix: 'give the pool a token, or the operator a GitHub App',
    });
  }
}
