import { applicationsOf, templateOf } from './application-set';
import { argoInstallations, isArgo } from './argo';
import { fluxInstallation, isHelmRelease } from './flux';
import { helmfileReleases, isHelmfile } from './helmfile';
import { isScript, scriptInstallations } from './script';
import { toJson } from '../../manifests';
import { groupBy } from '../../manifests/values';
import { show } from '../../rules/problem';
import { Chart } from '../charts/chart';
import { InputFile } from '../files/input-file';
import { Lookup } from '../files/lookup';
import { Repository } from '../files/repository';
import { notRead } from '../files/unread';
import { Reporter } from '../findings';
import { chartAt, Installation, Installer } from '../helm/installer';
import { Release, valuesOf } from '../helm/release';
import { Source } from '../source';

/** Finds the releases of our charts that Flux, Argo CD, Kustomize, Helmfile and scripts install. */
export class ToolReader {
  constructor(
    private readonly repository: Repository,
    private readonly installer: Installer,
    private readonly lookup: Lookup,
    private readonly given?: Chart,
  ) {}

  public releasesOf(installation: Installation): Release[] {
    const [releases] = this.repository.attempt(() => [this.installer.releasesOf(installation)]);
    // Its error says enough.
    if (!releases) this.repository.known(installation.origin.file)!.isHandled = true;
    return releases ?? [];
  }

  public releasesIn(object: Source): Release[] {
    const { repository, lookup, given } = this;
    if (isHelmRelease(object)) return this.releasesOf(fluxInstallation(object, repository, lookup, given));
    if (isArgo(object, 'Application')) {
      return argoInstallations(object, repository, given).flatMap((one) => this.releasesOf(one));
    }
    if (!isArgo(object, 'ApplicationSet')) return [];

    const { applications, isWhole } = applicationsOf(object);
    if (!isWhole && this.mayInstallOurs(object)) {
      const message = `the ApplicationSet ${show(object.value.metadata?.name)} deploys a runner chart, but only lists of plain parameters can be read`;
      new Reporter(repository.findings, object).warning([], notRead(message, 'argocd appset generate -o yaml'));
      repository.known(object.file)!.isHandled = true;
    }
    return applications.flatMap((application) => this.releasesIn(application));
  }

  public releasesInHelmfile(file: InputFile): Release[] {
    if (!file.documents.some(({ value }) => isHelmfile(value))) return [];
    file.isPartOfAnother = true;
    return helmfileReleases(file, this.repository).flatMap(({ off, condition, ...installation }) => {
      const releases = this.releasesOf(installation);
      if (releases.length && off) {
        new Reporter(this.installer.leftOut, off).note([], 'is false', 'the release is not installed, and is left out');
        for (const { layers } of releases) this.installer.markHandled(layers);
        file.isHandled = true;
        return [];
      }
      if (releases.length && condition) {
        new Reporter(this.repository.findings, condition).warning([], {
          ...notRead("depends on Helmfile's environment", 'helmfile template'),
          consequence: 'the release is read as if it were installed',
        });
      }
      return releases;
    });
  }

  /** `others` are the releases of other tools. A script that installs one of those too is a bootstrap, and is left out. */
  public releasesInScripts(files: InputFile[], others: Release[]): Release[] {
    const keyOf = ({ chart, name }: Release): string => `${chart.name} ${name}`;
    const taken = new Set(others.map(keyOf));
    const releases = files.filter(isScript).flatMap((file) => {
      const [installations] = this.repository.attempt(() => [scriptInstallations(file, this.repository)]);
      file.isHandled ||= !!installations;
      return installations?.flatMap((one) => this.releasesOf(one)) ?? [];
    });
    const own = releases.filter((release) => !taken.has(keyOf(release)));
    // One script installs a release, and another upgrades it.
    const alike = groupBy(own, (one) => toJson([keyOf(one), one.namespace ?? '', valuesOf(one).value]));
    return [...alike.values()].map(([first]) => first);
  }

  private mayInstallOurs(set: Source): boolean {
    const text = JSON.stringify(set.value.spec, (_, value) => (typeof value === 'bigint' ? '' : value));
    return (
      /gha-runner-scale-set|githubConfigUrl/.test(text) ||
      argoInstallations(templateOf(set), this.repository).some(
        ({ address, folder }) => chartAt(address) ?? this.installer.charts.at(folder),
      )
    );
  }
}
