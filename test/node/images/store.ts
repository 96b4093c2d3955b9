import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { linkSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MANIFEST_TYPE } from './registry';
import { BUILD } from '../machine/root';

export interface Blob {
  mediaType: string;
  digest: string;
  size: number;
}

export interface Image {
  layers: Blob[];
  /** As in an OCI image's configuration: `User`, `Entrypoint`, `Env` and so on. */
  config: { Env?: string[]; [field: string]: unknown };
}

const LAYER_TYPE = 'application/vnd.oci.image.layer.v1.tar';
const PATH = 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** A folder of OCI images, in which each blob is named by its digest. */
export class ImageStore {
  constructor(private readonly folder: string) {
    mkdirSync(folder, { mode: 0o755 });
  }

  /** One of the layers that build-root.sh made. */
  public builtLayer(name: string): Blob {
    const path = join(BUILD, 'layers', name);
    const digest = `sha256:${readFileSync(`${path}.sha256`, 'utf8').trim()}`;
    linkSync(`${path}.tar`, join(this.folder, digest));
    return { mediaType: LAYER_TYPE, digest, size: statSync(`${path}.tar`).size };
  }

  /** A layer of these files, by path. They and their folders belong to `owner`, and anyone may run them. */
  public layer(files: Record<string, string | Buffer>, owner = 0): Blob {
    const staging = mkdtempSync(join(this.folder, 'layer-'));
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(staging, path)), { recursive: true });
      writeFileSync(join(staging, path), content);
    }
    const tops = new Set(Object.keys(files).map((path) => path.split('/')[1]));
    const args = ['--create', '--numeric-owner', `--owner=${owner}`, `--group=${owner}`, '--mode=755', ...tops];
    const tar = execFileSync('tar', args, { cwd: staging, maxBuffer: Infinity });
    rmSync(staging, { recursive: true });
    return this.add(LAYER_TYPE, tar);
  }

  /** A layer of Debian's programs, by path, each with a capability such as `cap_setuid` in place of being set-user-ID. */
  public capableLayer(capabilities: Record<string, string>): Blob {
    const staging = mkdtempSync(join(this.folder, 'layer-'));
    const root = join(BUILD, 'root');
    for (const [path, capability] of Object.entries(capabilities)) {
      execFileSync('install', ['-D', join(root, path), join(staging, path)]);
      execFileSync(join(root, 'usr/sbin/setcap'), [`${capability}+ep`, join(staging, path)]);
    }
    const args = ['--create', '--xattrs', '--xattrs-include=*', ...Object.keys(capabilities)];
    const tar = execFileSync('tar', args, { cwd: staging });
    rmSync(staging, { recursive: true });
    return this.add(LAYER_TYPE, tar);
  }

  /** A layer that has a folder of this machine at `path`. The flags are tar's. */
  public copiedLayer(folder: string, path: string, flags: string[]): Blob {
    const args = ['--create', '--numeric-owner', `--transform=s,^\\.,${path.slice(1)},S`, ...flags, '.'];
    return this.add(LAYER_TYPE, execFileSync('tar', args, { cwd: folder, maxBuffer: Infinity }));
  }

  /** Takes the images by repository. */
  public publish(images: Record<string, Image>) {
    const digests = Object.entries(images).map(([repository, image]) => [repository, this.addManifest(image).digest]);
    writeFileSync(join(this.folder, 'manifests.json'), JSON.stringify(Object.fromEntries(digests)));
  }

  private addManifest({ layers, config }: Image) {
    const description = JSON.stringify({
      os: 'linux',
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      config: { ...config, Env: [PATH, ...(config.Env ?? [])] },
      rootfs: { type: 'layers', diff_ids: layers.map(({ digest }) => digest) },
    });
    const manifest = {
      schemaVersion: 2,
      mediaType: MANIFEST_TYPE,
      config: this.add('application/vnd.oci.image.config.v1+json', description),
      layers,
    };
    return this.add(MANIFEST_TYPE, JSON.stringify(manifest));
  }

  private add(mediaType: string, content: string | Buffer): Blob {
    const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
    writeFileSync(join(this.folder, digest), content);
    return { mediaType, digest, size: Buffer.byteLength(content) };
  }
}
