import { Chart } from 'cdk8s';
import { useStage } from './stage';
import * as current from '../../../src';
import { NAMESPACE } from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { selfSigned } from '../../cluster/support/certificates';
import { secret } from '../../cluster/support/objects';

/** A stage that has the certificate for a controller's webhooks, and whose runners register as the legacy and garo images do. */
export function useLegacyStage() {
  const stage = useStage({
    onRunner: ({ RUNNER_NAME, RUNNER_ORG, RUNNER_REPO, RUNNER_TOKEN, GH_ORG, GH_REPO }, podName) => {
      const repository = GH_REPO ? `${GH_ORG}/${GH_REPO}` : RUNNER_REPO;
      const scope = repository ? `repos/${repository}` : `orgs/${GH_ORG ?? RUNNER_ORG}`;
      stage.github.register(scope, GH_ORG ? podName : RUNNER_NAME, RUNNER_TOKEN);
    },
  });
  const { cert, key } = selfSigned('DNS:arc-webhook.arc.svc');
  beforeAll(async () => {
    await stage.api.create(reference(NAMESPACE, 'arc'));
    await stage.api.create(secret('serving', 'arc', { 'tls.crt': cert, 'tls.key': key }));
  });
  const addController = (chart: Chart, props: current.LegacyControllerProps, library = current) =>
    new library.LegacyController(chart, 'Arc', {
      namespace: 'arc',
      serverUrl: stage.github.url,
      webhookCertificate: library.WebhookCertificate.fromSecret({ secretName: 'serving', caBundle: cert }),
      syncPeriod: '5s',
      ...props,
    });
  return { stage, addController };
}
