import * as pulumi from '@pulumi/pulumi';
import { MockMonitor } from '@pulumi/pulumi/runtime/mocks';
import { Component } from '../../src/pulumi/component';

export const UNKNOWN = '<unknown>';

/** An Output that is not known during preview, as an attribute of a resource still to be created. */
export const unknown = <T = string>() => pulumi.output(pulumi.unknown) as unknown as pulumi.Output<T>;

/** One resource as the engine would be told of it. */
export interface Registered {
  type: string;
  name: string;
  /** Without the stack and the project. */
  urn: string;
  /** `Kind name`, as dependencies are listed. */
  id: string;
  /** With secrets in plain text, and UNKNOWN for what is unknown. */
  inputs: any;
  /** The inputs with `[secret]` for each secret, as state and previews show them. */
  visible: any;
  secretFields: string[];
  unknownFields: string[];
  dependencies: string[];
  request: any;
}

/** Runs a program under the SDK's mocks, which by themselves show neither dependencies nor options. */
async function record(program: () => object | void, { givesUids = false } = {}) {
  const errors: string[] = [];
  const resources: Registered[] = [];
  const warnings: string[] = [];
  const { registerResource } = MockMonitor.prototype;
  const { deploy } = Component.prototype as any;
  const spies = [
    jest.spyOn(MockMonitor.prototype, 'registerResource').mockImplementation(function (this: any, request, done) {
      resources.push(describeRequest(request));
      return registerResource.call(this, request, done);
    }),
    jest.spyOn(pulumi.log, 'warn').mockImplementation(async (message) => void warnings.push(message)),
    // Pulumi reports a component's failure from its handler for unhandled rejections, where jest has its own.
    jest.spyOn(Component.prototype as any, 'deploy').mockImplementation(function (this: any, ...args) {
      return deploy.apply(this, args).catch((error: Error) => {
        errors.push(error.message);
        return { resources: [], outputs: {} };
      });
    }),
  ];
  try {
    const newResource = ({ name, inputs }: pulumi.runtime.MockResourceArgs) => ({
      id: name,
      state: givesUids ? { ...inputs, metadata: { ...inputs.metadata, uid: name } } : inputs,
    });
    await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, 'project', 'stack', true);
    const exported = await pulumi.runtime.serializeProperties('exports', program() ?? {});
    await pulumi.runtime.waitForRPCs();

    const objects = resources.filter(({ type }) => type.startsWith('kubernetes:'));
    const get = (id: string) => {
      const found = resources.find((resource) => resource.id === id);
      if (!found) throw new Error(`no ${id} among ${resources.map((resource) => resource.id).join(', ')}`);
      return found;
    };
    const fields = (which: 'secretFields' | 'unknownFields') =>
      objects.flatMap((object) => object[which].map((field) => `${object.id} ${field}`)).sort();
    /** All that must be created before a resource, and deleted after it. */
    const before = (id: string, found = new Set<string>()): string[] => {
      for (const other of get(id).dependencies) if (!found.has(other)) before(other, found.add(other));
      return [...found];
    };
    const [secretFields, unknownFields] = [fields('secretFields'), fields('unknownFields')];
    return {
      resources,
      objects,
      get,
      before,
      secretFields,
      unknownFields,
      warnings,
      errors,
      exports: decode(exported),
    };
  } finally {
    spies.forEach((spy) => spy.mockRestore());
  }
}

export async function run(program: () => object | void, options?: { givesUids: boolean }) {
  const recorded = await record(program, options);
  expect(recorded.errors).toEqual([]);
  return recorded;
}

/** The errors that a program's components report. */
export async function failure(program: () => unknown) {
  const { errors } = await record(() => void program());
  return errors.join('\n');
}

function idOf(type: string, name: string) {
  return `${type.split(':').pop()} ${name}`;
}

function describeRequest(request: any): Registered {
  const [type, name] = [request.getType(), request.getName()];
  const dependencies = request.getDependenciesList().map((urn: string) => idOf(urn.split('::')[2], urn.split('::')[3]));
  const parentType = request.getParent().split('::')[2];
  const urn = `${parentType && parentType !== 'pulumi:pulumi:Stack' ? `${parentType}$` : ''}${type}::${name}`;
  return {
    type,
    name,
    urn,
    id: idOf(type, name),
    dependencies,
    request,
    ...decode(request.getObject().toJavaScript()),
  };
}

function decode(wire: unknown) {
  const secretFields: string[] = [];
  const unknownFields: string[] = [];
  const walk = (value: any, path: string[], reveal: boolean): any => {
    if (value === pulumi.runtime.unknownValue) {
      if (reveal) unknownFields.push(path.join('.'));
      return UNKNOWN;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (pulumi.runtime.isRpcSecret(value)) {
      if (!reveal) secretFields.push(path.join('.'));
      return reveal ? walk(value.value, path, true) : '[secret]';
    }
    const entries = Object.entries(value).map(([key, child]) => [key, walk(child, [...path, key], reveal)]);
    return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
  };
  return { inputs: walk(wire, [], true), visible: walk(wire, [], false), secretFields, unknownFields };
}
