import { format, OBJECT_NAME, RELATIVE_PATH, TextFormat, textFormat } from './formats';
import { show } from './problem';
import { each, FILLED, isSet, oneOf, orElse, range, ruleFor, uniqueBy, when } from './rule-table';
import { Rule } from './schema';
import * as k8s from '../k8s';

const ID = range(0, 2 ** 31 - 1);
const SYSCTL_NAME = format(
  'sysctl',
  /^[a-z\d]([-_a-z\d]*[a-z\d])?([./][a-z\d]([-_a-z\d]*[a-z\d])?)*$/,
  253,
  'lower-case letters, digits, "-" and "_", in parts such as net.ipv4.ip_forward',
);
const APP_ARMOR_PROFILE = textFormat('profile', /^\S(.{0,4093}\S)?$/s, 'name one, with no space at either end');
const CREDENTIAL_SPEC = textFormat('credential spec', /^.{1,65536}$/s, 'give its content, of at most 64 KiB');

const NETBIOS_NAME = /^(?!\.)[^\\/:*?"<>|]{1,15}$/;
const WINDOWS_USER: TextFormat = {
  what: 'Windows user',
  test: (text) => {
    const [, domain, user] = /^(?:([^\\]*)\\)?([^"/\\:;|=,+*?<>@[\]]{1,104})$/.exec(text) ?? [];
    const isDomain = domain === undefined || NETBIOS_NAME.test(domain) || OBJECT_NAME.test(domain.toLowerCase());
    return isDomain && /[^. ]/.test(user ?? '') && !/\p{Cc}/u.test(text);
  },
  fix: 'write it as User or DOMAIN\\User, with none of "/:;|=,+*?<>@[] in the user',
};

const checkProfileType: Rule = ({ type, localhostProfile }: k8s.SeccompProfile, report) => {
  if ((type === 'Localhost') === isSet(localhostProfile)) return;
  const fix = 'set it exactly when the type is Localhost';
  report(['localhostProfile'], 'conflict', `does not go with type ${show(type)}`, fix);
};

/** What the API server demands of security contexts. */
// prettier-ignore
export const SECURITY_RULES: Record<string, Rule> = {
  'k8s.SecurityContext': ruleFor<k8s.SecurityContext>({ runAsUser: ID, runAsGroup: ID, procMount: FILLED },
    when(({ allowPrivilegeEscalation, privileged, capabilities }) =>
      allowPrivilegeEscalation === false && (privileged || capabilities?.add?.includes('CAP_SYS_ADMIN')),
      'allowPrivilegeEscalation', 'conflict', '(false) contradicts privileged or CAP_SYS_ADMIN', 'remove one of them')),
  'k8s.PodSecurityContext': ruleFor<k8s.PodSecurityContext>({
    runAsUser: ID, runAsGroup: ID, fsGroup: ID, supplementalGroups: each(ID), sysctls: uniqueBy('name'),
    fsGroupChangePolicy: FILLED, supplementalGroupsPolicy: FILLED,
    seLinuxChangePolicy: oneOf('Recursive', 'MountOption'),
  }),
  'k8s.Sysctl': ruleFor<k8s.Sysctl>({ name: SYSCTL_NAME }),
  'k8s.SeccompProfile': ruleFor<k8s.SeccompProfile>(
    { type: FILLED, localhostProfile: [RELATIVE_PATH, orElse('the container never starts', FILLED)] },
    checkProfileType),
  'k8s.AppArmorProfile': ruleFor<k8s.AppArmorProfile>({ type: FILLED, localhostProfile: APP_ARMOR_PROFILE },
    checkProfileType),
  'k8s.WindowsSecurityContextOptions': ruleFor<k8s.WindowsSecurityContextOptions>({
    gmsaCredentialSpecName: OBJECT_NAME, gmsaCredentialSpec: CREDENTIAL_SPEC, runAsUserName: WINDOWS_USER,
  }),
};
