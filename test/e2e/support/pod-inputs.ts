import { valuesOf } from '../../../src/fleet/credentials';
import { CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { Kind } from '../../../src/upstream';
import { Api } from '../../cluster/support/api';

type Strings = Record<string, string>;

/** Resolves a container's variables and files as the kubelet does, and throws where the kubelet would wait. */
export class PodInputs {
  constructor(
    private readonly api: Api,
    private readonly pod: any,
  ) {}

  public async environment({ env = [], envFrom = [] }: any) {
    const variables: Strings = {};
    for (const { secretRef, configMapRef } of envFrom) {
      Object.assign(variables, await this.read(secretRef ? SECRET : CONFIG_MAP, secretRef ?? configMapRef));
    }
    for (const { name, value = '', valueFrom } of env) {
      const { fieldRef, secretKeyRef, configMapKeyRef } = valueFrom ?? {};
      const source = secretKeyRef ?? configMapKeyRef;
      const resolved = source
        ? (await this.read(secretKeyRef ? SECRET : CONFIG_MAP, source))[source.key]
        : fieldRef
          ? this.field(fieldRef)
          : value;
      if (resolved !== undefined) variables[name] = resolved;
      else if (!source?.optional) throw new Error(`no value for ${name}`);
    }
    return variables;
  }

  /** The content of each file, by its path in the container. */
  public async files({ volumeMounts = [] }: any) {
    const files: Strings = {};
    for (const { name, mountPath, subPath } of volumeMounts) {
      const volume = this.pod.spec.volumes.find((candidate: any) => candidate.name === name);
      for (const source of volume.projected?.sources ?? [volume]) {
        for (const [path, content] of Object.entries(await this.project(source))) {
          if (!subPath || subPath === path) files[subPath ? mountPath : `${mountPath}/${path}`] = content;
        }
      }
    }
    return files;
  }

  private async project({ secret, configMap, downwardAPI, serviceAccountToken }: any): Promise<Strings> {
    if (downwardAPI) {
      return Object.fromEntries(downwardAPI.items.map(({ path, fieldRef }: any) => [path, this.field(fieldRef)]));
    }
    if (serviceAccountToken) {
      const account = reference(SERVICE_ACCOUNT, this.pod.spec.serviceAccountName, this.pod.metadata.namespace);
      return { [serviceAccountToken.path]: (await this.api.post(account, 'token', { spec: {} })).status.token };
    }
    const source = secret ?? configMap;
    if (!source) return {};
    const values = await this.read(secret ? SECRET : CONFIG_MAP, { name: source.secretName, ...source });
    return source.items ? Object.fromEntries(source.items.map(({ key, path }: any) => [path, values[key]])) : values;
  }

  private field({ fieldPath }: { fieldPath: string }) {
    return fieldPath.split('.').reduce((value, key) => value?.[key], this.pod) ?? '';
  }

  private async read(kind: Kind, { name, optional }: { name: string; optional?: boolean }) {
    const found = await this.api.get(reference(kind, name, this.pod.metadata.namespace));
    if (!found && !optional) throw new Error(`${kind.kind} ${name} does not exist`);
    return found ? valuesOf(found) : {};
  }
}
