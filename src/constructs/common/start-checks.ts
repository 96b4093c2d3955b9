import { IConstruct } from 'constructs';
import { validate } from './checks';
import { GitHubAuth } from './github-auth';
import { PodTemplate } from './pod-template';
import { warn } from './warn';
import * as k8s from '../../k8s';
import { formatProblem, problemsOf, Report, within } from '../../rules/problem';
import { checkPodStarts, Reports } from '../../rules/start';

/** Throws what the checks refuse, or else prints their warnings. */
export function validateOrWarn(construct: IConstruct, check: (reports: Reports) => void): void {
  const warnings = problemsOf((note) => validate(construct, (refuse) => check({ refuse, warn: note })));
  for (const problem of warnings) warn(construct, formatProblem(problem));
}

/** Checks a pool's whole pod, with paths in its `template`. */
export function checkTemplateStarts({ spec }: PodTemplate, maxRunners: number | undefined, reports: Reports): void {
  const inSpec = (report: Report): Report => within(report, 'template', 'spec');
  checkPodStarts(spec as k8s.PodSpec, maxRunners, { refuse: inSpec(reports.refuse), warn: inSpec(reports.warn) });
}

export function isApp(auth: GitHubAuth | undefined): boolean {
  const credentials = auth?._credentials;
  return (credentials?.kind === 'external' ? credentials.external.credentials : credentials?.kind) === 'app';
}
