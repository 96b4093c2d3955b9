import { DeepInput } from './args';
import { deferred } from './inputs';
import * as caches from '../constructs/caches';
import * as common from '../constructs/common';
import * as legacy from '../constructs/legacy';
import * as scaleSet from '../constructs/scale-set';

/** The static methods of a class, with Inputs for arguments. What they give is good only as a component's argument. */
export type Factory<Class> = {
  readonly [Name in Exclude<keyof Class, 'prototype'>]: Class[Name] extends (...args: infer Args) => infer Made
    ? (...args: { [At in keyof Args]: DeepInput<Args[At]> }) => Made
    : never;
};

function takingInputs<Class extends object>(made: Class): Factory<Class> {
  const methods = Object.entries(Object.getOwnPropertyDescriptors(made))
    .filter(([name, { value }]) => name !== 'prototype' && typeof value === 'function')
    .map(([name, { value: method }]) => [
      name,
      (...args: unknown[]) => deferred((_app, ...values) => Reflect.apply(method, made, values), ...args),
    ]);
  return Object.fromEntries(methods);
}

/** Whose jobs a pool runs. */
export const GitHubScope = takingInputs(common.GitHubScope);
export type GitHubScope = common.GitHubScope;

/** How a controller or a pool signs in to GitHub. */
export const GitHubAuth = takingInputs(common.GitHubAuth);
export type GitHubAuth = common.GitHubAuth;

/** How a pool runs jobs and actions that need containers. */
export const ContainerMode = takingInputs(common.ContainerMode);
export type ContainerMode = common.ContainerMode;

/** Where a build cache and its clients get their certificates. */
export const BuildCacheCertificates = takingInputs(caches.BuildCacheCertificates);
export type BuildCacheCertificates = caches.BuildCacheCertificates;

/** The certificates of a private CA. */
export const CaCertificate = takingInputs(scaleSet.CaCertificate);
export type CaCertificate = scaleSet.CaCertificate;

/** How many runners a legacy pool has. */
export const RunnerScaling = takingInputs(legacy.RunnerScaling);
export type RunnerScaling = legacy.RunnerScaling;

/** Where the legacy controller's admission webhooks get their certificate. */
export const WebhookCertificate = takingInputs(legacy.WebhookCertificate);
export type WebhookCertificate = legacy.WebhookCertificate;

/** The secret with which GitHub signs its deliveries to the legacy controller's servers. */
export const WebhookSecret = takingInputs(legacy.WebhookSecret);
export type WebhookSecret = legacy.WebhookSecret;
