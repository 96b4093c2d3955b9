import { basename } from 'node:path';
import { isKustomizationFile } from '../../manifests/kustomization';
import { MANIFEST_NAME } from '../../manifests/read';

/** What a file's name says of it. Only `yaml` is read in a folder; templates and programs are searched for runners. */
export type FileType = 'yaml' | 'template' | 'program' | 'prose' | 'other';

const TYPES: [FileType, RegExp][] = [
  ['prose', /\.(md|mdx|rst|adoc|html|lock)$|^\.?renovate/i],
  ['template', /\.(gotmpl|tmpl|tpl|tftpl|template|j2|jinja2?|erb|envsubst|ya?ml\.(in|dist))$/i],
  ['yaml', MANIFEST_NAME],
  ['program', /\.(tf|tofu|hcl|jsonnet|libsonnet|cue|nix|bicep|pkl|sh|bash|ps1|mk|just|[cm]?[jt]s|py|go|cs)$/i],
  ['program', /^(Makefile|justfile|Tiltfile)$/i],
];

export function typeOf(path: string): FileType {
  const name = basename(path);
  return TYPES.find(([, pattern]) => pattern.test(name))?.[0] ?? (isKustomizationFile(name) ? 'yaml' : 'other');
}
