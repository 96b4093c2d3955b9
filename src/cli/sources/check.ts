import { FORMATS } from './formats';
import { checkFiles } from '../../check';
import { withoutSilenced } from '../../check/silence';
import { count } from '../../fleet/collections';
import { chartNamed } from '../../sources/charts';
import { inOrder } from '../../sources/findings';

export interface CheckOptions {
  readonly chart?: string;
  readonly strict?: boolean;
  readonly format: keyof typeof FORMATS;
  readonly ignore?: string[];
}

export function runCheck(paths: string[], { chart, strict, format, ignore = [] }: CheckOptions): void {
  const { findings: all, files, passedOver, checked } = checkFiles(paths, { chart: chartNamed(chart) });
  if (!checked && !passedOver && !all.length) {
    throw new Error('these files hold no values of a runner chart, no pool and no autoscaler');
  }
  const kept = withoutSilenced(all).filter(({ code }) => !ignore.includes(code));
  const findings = inOrder(kept, [...new Set(all.map(({ file }) => file))]);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const warnings = findings.length - errors;

  process.stdout.write(FORMATS[format]({ files, errors, warnings, findings }));
  if (format === 'text' || format === 'github') {
    const found = findings.length ? `${count(errors, 'error')}, ${count(warnings, 'warning')}` : 'nothing to report';
    const silenced = all.length - findings.filter(({ code }) => code !== 'unknown-rule').length;
    const unrelated = passedOver ? `, ${passedOver} passed over as not about runners` : '';
    process.stderr.write(`${count(files, 'file')}${unrelated}: ${found}${silenced ? ` (${silenced} silenced)` : ''}\n`);
  }
  if (errors || (strict && warnings)) process.exitCode = 1;
}
