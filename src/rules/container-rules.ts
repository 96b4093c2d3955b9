import { checkUnique, DIRECT_PATH, DNS_LABEL, IMAGE, PORT_NAME, RELATIVE_PATH, textFormat } from './formats';
import {
  Check,
  exactlyOne,
  FILLED,
  isSet,
  needs,
  oneOf,
  orElse,
  range,
  ruleFor,
  uniqueBy,
  unlessBlank,
  when,
} from './rule-table';
import { Rule } from './schema';
import * as k8s from '../k8s';

export const REPEATED_KEY = 'custom resources and server-side apply refuse it';
export const PORT_NUMBER = range(1, 65535);
export const PORT: Check = [PORT_NAME, PORT_NUMBER];

const NOT_NEGATIVE = range(0);
const HEADER_NAME = textFormat('header name', /^[a-z\d-]+$/i, 'use letters, digits and "-"');
const PLACEHOLDER_OR_LABEL = { ...DNS_LABEL, test: (name: string) => name.startsWith('$') || DNS_LABEL.test(name) };
const ONE_SUCCESS = ruleFor<k8s.Probe>({ successThreshold: range(0, 1) });

const checkPortNumbers: Rule = (ports: k8s.ContainerPort[], report) =>
  checkUnique(ports, (port) => `${port.containerPort}/${port.protocol || 'TCP'}`, [], report);

/** What the API server demands of a container and its parts, and a CRD does not. */
// prettier-ignore
export const CONTAINER_RULES: Record<string, Rule> = {
  'k8s.Container': ruleFor<k8s.Container>({
    name: PLACEHOLDER_OR_LABEL,
    image: orElse('it cannot be pulled', IMAGE),
    ports: [uniqueBy('name'), orElse(REPEATED_KEY, checkPortNumbers)],
    volumeMounts: uniqueBy('mountPath'),
    volumeDevices: [uniqueBy('name'), uniqueBy('devicePath')],
    resizePolicy: uniqueBy('resourceName'),
    livenessProbe: ONE_SUCCESS,
    startupProbe: ONE_SUCCESS,
    readinessProbe: when<k8s.Probe>((probe) => isSet(probe.terminationGracePeriodSeconds),
      'terminationGracePeriodSeconds', 'forbidden', 'is not allowed in a readiness probe', 'remove it'),
  }),
  'k8s.ContainerPort': ruleFor<k8s.ContainerPort>({
    name: unlessBlank(PORT_NAME), containerPort: PORT_NUMBER, hostPort: range(0, 65535),
  }),
  'k8s.ContainerResizePolicy': ruleFor<k8s.ContainerResizePolicy>({
    resourceName: oneOf('cpu', 'memory'), restartPolicy: oneOf('NotRequired', 'RestartContainer'),
  }),

  'k8s.VolumeMount': ruleFor<k8s.VolumeMount>(
    {
      mountPath: FILLED, mountPropagation: FILLED, subPath: RELATIVE_PATH, subPathExpr: RELATIVE_PATH,
      recursiveReadOnly: oneOf('Disabled', 'IfPossible', 'Enabled'),
    },
    when((mount) => mount.subPath && mount.subPathExpr,
      '', 'conflict', 'sets both subPath and subPathExpr', 'keep one of them'),
    when((mount) => isRecursive(mount) && !mount.readOnly,
      'recursiveReadOnly', 'conflict', 'needs readOnly', 'set readOnly to true, or remove it'),
    when((mount) => isRecursive(mount) && (mount.mountPropagation ?? 'None') !== 'None',
      'recursiveReadOnly', 'conflict', 'does not go with mountPropagation', 'remove one of them'),
  ),
  'k8s.VolumeDevice': ruleFor<k8s.VolumeDevice>({ devicePath: DIRECT_PATH }),

  'k8s.Probe': ruleFor<k8s.Probe>(
    {
      initialDelaySeconds: NOT_NEGATIVE, timeoutSeconds: NOT_NEGATIVE, periodSeconds: NOT_NEGATIVE,
      successThreshold: NOT_NEGATIVE, failureThreshold: NOT_NEGATIVE, terminationGracePeriodSeconds: range(1),
    },
    exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc'),
  ),
  'k8s.LifecycleHandler': exactlyOne<k8s.LifecycleHandler>('exec', 'httpGet', 'tcpSocket', 'sleep'),
  'k8s.ExecAction': needs<k8s.ExecAction>('command'),
  'k8s.HTTPGetAction': ruleFor<k8s.HTTPGetAction>({ port: PORT }),
  'k8s.HTTPHeader': ruleFor<k8s.HTTPHeader>({ name: HEADER_NAME }),
  'k8s.TCPSocketAction': ruleFor<k8s.TCPSocketAction>({ port: PORT }),
  'k8s.GRPCAction': ruleFor<k8s.GRPCAction>({ port: PORT }),
  'k8s.SleepAction': ruleFor<k8s.SleepAction>({ seconds: NOT_NEGATIVE }),
};

function isRecursive({ recursiveReadOnly }: k8s.VolumeMount): boolean {
  return recursiveReadOnly === 'Enabled' || recursiveReadOnly === 'IfPossible';
}
