import { GaroRunnerPoolProps } from './props';
import * as k8s from '../../k8s';
import { GITHUB_COM } from '../../rules/github';
import {
  COPY_EXTERNALS,
  EXTERNALS_FOLDER,
  EXTERNALS_MOUNT,
  externalsCopier,
  knownImageOf,
  RUNNER_HOME,
  runnerOf,
  WORK_FOLDER,
} from '../../upstream';
import { REGISTRATION_VARIABLES, registrationSecretOf, RUNNER_IMAGE, TEMPLATE_HASH_LABEL } from '../../upstream/garo';
import { RUNNER_SCRIPT } from '../../upstream/scale-set';
import { DindOptions, PodTemplate } from '../common';
import { withBuildCache } from '../common/build-cache-client';
import { dockerClientTemplate } from '../common/docker-client';
import { daemonChanges, daemonFlags, daemonImageOf, runnerUserOf } from '../common/docker-daemon';
import { withDrain } from '../common/drain';
import { initLike, withNumericUsers } from '../common/init-containers';
import { jobHooksTemplate } from '../common/job-hooks';
import { mergeTemplates } from '../common/merge';
import { daemonOptionsOf } from '../common/mirrors';
import { hashOf, inRegistry } from '../common/names';
import { unlessEmpty } from '../common/plain';
import { envOf, templateOf } from '../common/pod-props';
import { scaleDownTemplate } from '../common/protection';
import { proxyTemplate } from '../common/proxy';
import { awaitDocker, withStartScript } from '../common/start-script';

/** The script ends in `exec`, so no process is left from which a job could read the token. */
const REGISTER = [
  `[ -e ${RUNNER_HOME}/.runner ] || ${RUNNER_HOME}/config.sh --unattended --replace --token "$RUNNER_TOKEN" \\`,
  `  --url "\${GH_API_ENDPOINT:-${GITHUB_COM}}/$GH_ORG\${GH_REPO:+/$GH_REPO}"`,
  'unset RUNNER_TOKEN',
];

/** GitHub's image has no entry point that registers its runner. */
function needsCommand({ image = RUNNER_IMAGE, command, args }: k8s.Container): boolean {
  return knownImageOf(image) === 'github' && !command?.length && !args?.length;
}

/** Adds the scripts with which the runner starts and stops to the pod of `runnerPodOf`. `run.sh` alone does not register. */
export function withScripts(pod: PodTemplate, props: GaroRunnerPoolProps): k8s.PodTemplateSpec {
  const waiting = props.containerMode?._kind === 'dind' ? awaitDocker() : [];
  const lines = runnerOf(pod.spec)!.command?.[0] === RUNNER_SCRIPT ? [...waiting, ...REGISTER] : [];
  return withStartScript(withDrain(pod, props), lines) as k8s.PodTemplateSpec;
}

/** The operator injects nothing, so the pod gets all that it needs to register. */
export function runnerPodOf(name: string, props: GaroRunnerPoolProps, serviceAccountName: string): k8s.PodTemplateSpec {
  const { serverUrl, organization, repository } = props.github._target;
  const { containerMode, controller, runnerLabels, runnerGroup } = props;
  const runner: k8s.Container = {
    name: 'runner',
    image: inRegistry(RUNNER_IMAGE, controller.imageRegistry),
    envFrom: [{ secretRef: { name: registrationSecretOf(name) } }],
    env: envOf({
      GH_ORG: organization!,
      ...(repository && { GH_REPO: repository }),
      ...(serverUrl !== GITHUB_COM && { GH_API_ENDPOINT: serverUrl }),
      ...(runnerLabels?.length && { [REGISTRATION_VARIABLES.labels]: runnerLabels.join() }),
      ...(runnerGroup && { [REGISTRATION_VARIABLES.group]: runnerGroup }),
    }),
  };
  const given = templateOf(props, 'runner');
  const [own] = given.spec!.containers!;
  const dind =
    containerMode?._kind === 'dind'
      ? dindOf(daemonOptionsOf(props), given, own.image ?? runner.image!, controller.imageRegistry)
      : undefined;
  const generated = mergeTemplates({ spec: { containers: [runner], serviceAccountName } }, dind);
  const merged = mergeTemplates(
    generated,
    proxyTemplate(props, generated),
    dockerClientTemplate(props),
    scaleDownTemplate(props),
    jobHooksTemplate(props),
    given,
    needsCommand(own) ? { spec: { containers: [{ name: 'runner', command: [RUNNER_SCRIPT] }] } } : undefined,
  );
  const building = withBuildCache(merged, props, { container: 'runner', hasDocker: Boolean(dind) });
  return withNumericUsers(initLike(own, dind ? [COPY_EXTERNALS] : [], building)) as k8s.PodTemplateSpec;
}

/** An ordinary container, since the operator drops the field that makes a native sidecar. */
function dindOf(options: DindOptions, given: PodTemplate, runnerImage: string, registry?: string): PodTemplate {
  const certificates = { DOCKER_TLS_CERTDIR: '/certs' };
  const client = {
    DOCKER_HOST: 'tcp://localhost:2376',
    DOCKER_TLS_VERIFY: '1',
    DOCKER_CERT_PATH: '/certs/client',
    RUNNER_WAIT_FOR_DOCKER_IN_SECONDS: '120',
  };
  const volumeMounts = [
    { name: 'docker-certs', mountPath: '/certs' },
    { name: 'runner-work', mountPath: WORK_FOLDER },
  ];
  const args = daemonFlags(options);
  const docker = {
    name: 'docker',
    image: daemonImageOf(options, registry),
    args: unlessEmpty(args),
    env: envOf(certificates),
    resources: options.resources,
    securityContext: { privileged: true },
    volumeMounts: [...volumeMounts, EXTERNALS_MOUNT],
  };
  // An image of the user's may keep its runner elsewhere, or fetch it when it starts.
  const { command, args: paths, ...copier } = externalsCopier(runnerImage);
  const ifPresent = ['sh', '-c', `[ ! -d ${EXTERNALS_FOLDER} ] || ${[...command!, ...paths!].join(' ')}`];
  const volumes = docker.volumeMounts.map(({ name }) => ({ name, emptyDir: {} }));
  return mergeTemplates(
    {
      spec: {
        initContainers: [{ ...copier, command: ifPresent }],
        containers: [{ name: 'runner', env: envOf(client), volumeMounts }, docker],
        volumes,
      },
    },
    daemonChanges(options, { container: docker.name, workVolume: 'runner-work' }, runnerUserOf(given)),
  );
}

/** The template with a label that changes whenever the rest of it does. */
export function withTemplateHash({ metadata, spec }: k8s.PodTemplateSpec): k8s.PodTemplateSpec {
  const { [TEMPLATE_HASH_LABEL]: _old, ...labels } = metadata?.labels ?? {};
  const hash = hashOf({ metadata: { ...metadata, labels }, spec }, 16);
  return { metadata: { ...metadata, labels: { ...labels, [TEMPLATE_HASH_LABEL]: `h${hash}` } }, spec };
}
