import { X509Certificate } from 'node:crypto';
import { Survey } from './survey';
import { legacyWebhooksOf } from './webhooks';
import { groupBy, unique } from '../../fleet/collections';
import { valuesOf } from '../../fleet/credentials';
import { CERTIFICATE, DEPLOYMENT, ENDPOINT_SLICE, SECRET, WEBHOOK_CONFIGURATIONS } from '../../fleet/kinds';
import { conditionOf, identityOf, KubeObject, reference, target, titleOf, titlesOf } from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { CERTIFICATE_FOLDER } from '../../upstream/legacy';

const INJECT_ANNOTATION = 'cert-manager.io/inject-ca-from';
const REFUSED = 'so the API server refuses every legacy pool and runner';

interface WebhookService {
  readonly name: string;
  readonly namespace: string;
  readonly configurations: KubeObject[];
  /** The Certificate whose CA cert-manager is asked to inject. */
  readonly certificate?: KubeObject;
  /** The Secret from which the controller serves. */
  readonly secret?: KubeObject;
}

function webhookServices(survey: Survey): WebhookService[] {
  const uses = survey.fleet
    .all(...WEBHOOK_CONFIGURATIONS)
    .flatMap((configuration) =>
      legacyWebhooksOf(configuration).flatMap(({ clientConfig: { service } }) =>
        service ? { service, configuration } : [],
      ),
    );
  return [...groupBy(uses, ({ service }) => `${service.namespace}/${service.name}`).values()].map((group) => {
    const { name, namespace } = group[0].service;
    const configurations = unique(group.map(({ configuration }) => configuration));
    const source = configurations
      .map(({ metadata }) => metadata.annotations?.[INJECT_ANNOTATION])
      .find(Boolean)
      ?.split('/');
    const certificate = source && reference(CERTIFICATE, source[1], source[0]);
    return { name, namespace, configurations, certificate, secret: servingSecret(survey, namespace) };
  });
}

function servingSecret(survey: Survey, wanted: string): KubeObject | undefined {
  const here = survey.controllers.filter(({ family, namespace }) => family === 'legacy' && namespace === wanted);
  if (here.length !== 1) return undefined;
  const [{ container, deployment }] = here;
  const mount = container.volumeMounts?.find(({ mountPath }) => mountPath === CERTIFICATE_FOLDER);
  const volume = deployment.spec.template.spec.volumes?.find(({ name }: { name: string }) => name === mount?.name);
  return volume?.secret && reference(SECRET, volume.secret.secretName, wanted);
}

/** Then its absence is cert-manager's to mend, not the user's. */
export function isIssuedByCertManager(survey: Survey, secret: KubeObject): boolean {
  return webhookServices(survey).some(
    (service) => service.certificate && service.secret && identityOf(service.secret) === identityOf(secret),
  );
}

export function* checkWebhooks(survey: Survey): Generator<Finding> {
  for (const service of webhookServices(survey)) {
    yield* checkCertificate(survey, service);
    yield* checkEndpoint(survey, service);
    yield* checkAuthority(survey, service);
  }
}

function* checkCertificate(survey: Survey, { certificate: wanted, secret }: WebhookService): Generator<Finding> {
  if (!wanted) return;
  const certificate = survey.fleet.find(wanted);
  const ready = certificate && conditionOf(certificate, 'Ready');
  const runs = !survey.fleet.sees(DEPLOYMENT) || survey.fleet.all(DEPLOYMENT).some(isCertManager);
  if (!survey.snapshot.serves(CERTIFICATE) || (certificate && !ready && !runs)) {
    yield {
      code: 'cert-manager-missing',
      severity: 'error',
      subject: titleOf(wanted),
      message: `The webhooks take their certificate from cert-manager, which is not ${survey.snapshot.serves(CERTIFICATE) ? 'running' : 'installed'}, so it is not issued.`,
      fix: 'Install cert-manager and apply the controller again, or give the controller a certificate of your own with WebhookCertificate.',
    };
    return;
  }
  const about = { code: 'certificate-not-issued', severity: 'error', subject: titleOf(wanted) } as const;
  if (survey.fleet.lacks(wanted)) {
    yield {
      ...about,
      message: 'The webhooks name it, but it does not exist.',
      fix: "Apply the controller's manifests again.",
    };
  } else if (certificate && (ready?.status !== 'True' || (secret && survey.fleet.lacks(secret)))) {
    const issuer = `${certificate.spec.issuerRef.kind ?? 'Issuer'} ${certificate.spec.issuerRef.name}`;
    const reason =
      ready?.status === 'True' ? `${titleOf(secret!)}, which the controller mounts, does not exist` : ready?.message;
    yield {
      ...about,
      message: `It is not issued, so the controller cannot start: ${reason ?? 'cert-manager has not acted on it'}.`,
      fix: `Check that ${issuer} exists and is ready, and that cert-manager's pods run.`,
      commands: [survey.kubectl.command('describe', ...target(certificate))],
    };
  }
}

function isCertManager({ metadata, spec }: KubeObject): boolean {
  const images: string[] = spec.template.spec.containers.map(({ image }: { image: string }) => image);
  return [metadata.name, ...images].some((name) => name.includes('cert-manager'));
}

function* checkEndpoint(survey: Survey, { name, namespace, configurations }: WebhookService): Generator<Finding> {
  const endpoints: { conditions?: { ready?: boolean } }[] = survey.fleet
    .all(ENDPOINT_SLICE)
    .filter(
      ({ metadata }) => metadata.namespace === namespace && metadata.labels?.['kubernetes.io/service-name'] === name,
    )
    .flatMap((slice) => slice.endpoints ?? []);
  if (
    !survey.fleet.sees(ENDPOINT_SLICE, namespace) ||
    endpoints.some(({ conditions }) => conditions?.ready !== false)
  ) {
    return;
  }
  const isLeftOver =
    survey.fleet.sees(DEPLOYMENT) &&
    !survey.fleet.controllers.some((found) => found.family === 'legacy' && found.namespace === namespace);
  yield {
    code: 'webhook-no-endpoint',
    severity: 'error',
    subject: `Service ${namespace}/${name}`,
    message: `No ready pod stands behind the webhook Service, ${REFUSED}.`,
    ...(isLeftOver
      ? {
          fix: 'Its controller is gone. Install it again, or remove the webhooks that it left:',
          commands: configurations.map((configuration) => survey.kubectl.command('delete', ...target(configuration))),
        }
      : {
          fix: "Get the controller ready. If it is, apply its manifests again: the Service must exist and select the controller's pods.",
          commands: [survey.kubectl.command('describe', 'service', name, '-n', namespace)],
        }),
  };
}

function* checkAuthority(
  survey: Survey,
  { name, namespace, configurations, certificate, secret }: WebhookService,
): Generator<Finding> {
  const bundlesOf = (configuration: KubeObject): string[] =>
    legacyWebhooksOf(configuration).map(({ clientConfig }) =>
      Buffer.from(clientConfig.caBundle ?? '', 'base64').toString(),
    );
  const fix = certificate
    ? `cert-manager's cainjector copies the CA from ${titleOf(certificate)}: get that issued, and check that the cainjector runs.`
    : "Set the CA bundle to the CA that signed the controller's certificate, and apply the controller again.";

  const empty = configurations.filter((configuration) => bundlesOf(configuration).includes(''));
  if (empty.length) {
    yield {
      code: 'webhook-no-ca',
      severity: 'error',
      subject: titlesOf(empty),
      message: `The caBundle is empty, ${REFUSED}.`,
      fix,
    };
    return;
  }
  const found = secret && survey.fleet.find(secret);
  const chain = certificatesIn(found ? valuesOf(found)['tls.crt'] : '');
  const fault = unique(configurations.flatMap(bundlesOf))
    .map((bundle) => trustFault(chain, certificatesIn(bundle), `${name}.${namespace}.svc`))
    .find(Boolean);
  if (fault) {
    yield {
      code: 'webhook-untrusted',
      severity: 'error',
      subject: titleOf(secret!),
      message: `The certificate ${fault}, ${REFUSED}.`,
      fix: `It must be current and name ${name}.${namespace}.svc. ${fix}`,
    };
  }
}

function certificatesIn(pem = ''): X509Certificate[] {
  try {
    return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).map(
      (block) => new X509Certificate(block),
    );
  } catch {
    return [];
  }
}

function trustFault(chain: X509Certificate[], authorities: X509Certificate[], host: string): string | undefined {
  if (!chain.length || !authorities.length) return undefined;
  const [leaf] = chain;
  if (Date.parse(leaf.validTo) < Date.now()) return `expired on ${leaf.validTo}`;
  if (!leaf.checkHost(host, { subject: 'never' })) return `is not valid for ${host}`;
  const isTrusted = chain.some((link) =>
    authorities.some((authority) => link.raw.equals(authority.raw) || link.verify(authority.publicKey)),
  );
  return isTrusted ? undefined : "was not signed by the webhooks' caBundle";
}
