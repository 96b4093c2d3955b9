import { isInside, isReadOnly, mountOver, Placed, Reports, reportsWith, settingOf } from './containers';
import { RUNNER_HOME, RUNNER_USER, variableIn, WORK_FOLDER } from '../../upstream';
import { RUNNER_FILES } from '../../upstream/legacy';
import { RUNNER_SCRIPT } from '../../upstream/scale-set';
import { Report, show } from '../problem';

const ALLOW_ROOT = 'RUNNER_ALLOW_RUNASROOT';
const NEVER_STARTS = 'the runner never starts';

/** Checks that the runner's container, and others with a runner's image, can start. */
export function checkRunnerStarts(runner: Placed, containers: Placed[], reports: Reports): void {
  const { container, image, pod } = runner;
  if (pod.os?.name === 'windows' || pod.nodeSelector?.['kubernetes.io/os'] === 'windows') return;
  // A command of the user's own may put anything right first.
  const first = container.command?.[0] ?? container.args?.[0];
  const isStock = image === 'github' ? first === RUNNER_SCRIPT : image !== undefined && first === undefined;
  const reportIf = reportsWith(reports, NEVER_STARTS, `${NEVER_STARTS} if its image works like upstream's`);

  for (const one of containers) {
    const isKnown = ['github', 'legacy', 'garo'].includes(one.image!);
    if (isKnown || one === runner) checkNamedUser(one, reportIf(isKnown));
  }
  const mayGetVariable = container.envFrom?.some(({ secretRef }) => !secretRef?.name?.endsWith('-regtoken'));
  checkRoot(runner, reportIf(isStock && !mayGetVariable));
  checkWritableHome(runner, reportIf(isStock && image !== 'legacy'));
  // garo's image installs the runner again at each start.
  if (image !== 'garo') checkHidden(runner, containers, reportIf(isStock));
  if (image === 'github' || first === RUNNER_SCRIPT) {
    checkWorkFolder(runner, isStock && !container.lifecycle?.postStart ? reports.refuse : reports.warn);
  }
}

function checkNamedUser(placed: Placed, report: Report): void {
  const nonRoot = settingOf(placed, 'runAsNonRoot');
  if (!nonRoot.value || settingOf(placed, 'runAsUser').value !== undefined) return;
  const message = `(true) needs a numeric user for ${show(placed.container.name)}, and the kubelet refuses one that is a name`;
  report(nonRoot.path, 'runner-user', message, `set runAsUser to the image's, which is ${RUNNER_USER} in GitHub's`);
}

function checkRoot(runner: Placed, report: Report): void {
  const user = settingOf(runner, 'runAsUser');
  const allowance = variableIn(runner.container, ALLOW_ROOT);
  if (user.value !== 0 || allowance?.value || allowance?.valueFrom) return;
  report(user.path, 'runner-user', '(0) is root, as which the runner exits', `remove it, or set ${ALLOW_ROOT} to "1"`);
}

function checkWritableHome(runner: Placed, report: Report): void {
  const mount = mountOver(runner, RUNNER_HOME);
  const message = 'keeps the runner from writing to its own folder';
  if (mount && isReadOnly(mount)) {
    report(mount.path, 'read-only-runner', message, 'mount it elsewhere');
  } else if (!mount && runner.container.securityContext?.readOnlyRootFilesystem) {
    const fix = `remove it, or have an init container copy ${RUNNER_HOME} to a volume that is mounted there`;
    report([...runner.path, 'securityContext', 'readOnlyRootFilesystem'], 'read-only-runner', `(true) ${message}`, fix);
  }
}

function checkHidden(runner: Placed, containers: Placed[], report: Report): void {
  const needed = runner.image === 'legacy' ? [RUNNER_FILES] : [RUNNER_SCRIPT, `${RUNNER_HOME}/bin`];
  for (const mount of new Set(needed.map((path) => mountOver(runner, path)))) {
    if (!mount?.volume) continue;
    const claim = mount.volume.ephemeral?.volumeClaimTemplate?.spec;
    const startsEmpty = mount.volume.emptyDir || (claim && !claim.dataSource && !claim.dataSourceRef);
    const mayFill = (other: Placed): boolean => other.mounts.some(({ volume }) => volume === mount.volume);
    if (!startsEmpty || containers.some((other) => other !== runner && mayFill(other))) continue;
    const message = `is an empty volume at ${show(mount.folder)}, which hides the runner's files`;
    report(mount.path, 'blocking-mount', message, 'mount it elsewhere, or fill it in an init container');
  }
}

function checkWorkFolder(runner: Placed, report: Report): void {
  const over = mountOver(runner, WORK_FOLDER);
  const below = runner.mounts.find(({ folder }) => isInside(folder, WORK_FOLDER));
  const consequence = 'no job can write to the work folder';
  if (over?.folder === WORK_FOLDER && isReadOnly(over)) {
    report(over.path, 'blocking-mount', 'is read-only', 'mount a volume that can be written', consequence);
  } else if (!over && below && settingOf(runner, 'runAsUser').value !== 0) {
    const message = `(${show(below.folder)}) has ${WORK_FOLDER} made for it, and that then belongs to root`;
    report(below.path, 'blocking-mount', message, `mount an emptyDir at ${WORK_FOLDER} too`, consequence);
  }
}
