import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const BINARIES = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'];
const PACKAGES = ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd'];

export type Binaries = { directory: string } | { missing: string };

/** Finds the control plane in `KUBEBUILDER_ASSETS`, or installs it from conda-forge into the user's cache. */
export function findControlPlane(): Binaries {
  const assets = process.env.KUBEBUILDER_ASSETS;
  if (assets) {
    const absent = BINARIES.filter((name) => !existsSync(join(assets, name)));
    return absent.length ? { missing: `KUBEBUILDER_ASSETS lacks ${absent.join(', ')}` } : { directory: assets };
  }
  return fromCondaForge('kubernetes-1.34', PACKAGES, 'bin');
}

/** Finds the folder of GitHub's runner, which brings its own .NET, after installing it in the same way. */
export function findRunner(): Binaries {
  const version = '2.324.0';
  return fromCondaForge(`actions-runner-${version}`, ['--no-deps', `actions-runner=${version}`], 'lib/actions-runner');
}

/** Finds `docker-buildx`. Debian's is years older than the one in GitHub's image. */
export function findBuildx(): Binaries {
  return fromCondaForge('docker-buildx-0.34', ['--no-deps', 'docker-buildx=0.34'], 'bin');
}

function fromCondaForge(name: string, packages: string[], folder: string): Binaries {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const prefix = join(cache, 'cdk8s-actions-runners', name);
  const marker = join(prefix, '.complete');
  if (!existsSync(marker)) {
    mkdirSync(dirname(prefix), { recursive: true });
    const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
    const install = spawnSync('micromamba', args, { encoding: 'utf8' });
    if (install.error) return { missing: `micromamba is absent, and is needed to install ${name}` };
    if (install.status !== 0) return { missing: `micromamba could not install ${name}: ${install.stderr}` };
    writeFileSync(marker, '');
  }
  return { directory: join(prefix, folder) };
}
