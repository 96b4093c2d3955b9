import { valueAt } from './data';
import { atLine } from './findings';
import { Document } from '../manifests/document';
import { PlacedFinding, Wording } from '../rules/finding';
import { show } from '../rules/problem';

/** Helm and kubectl let the last of two equal keys win without a word. */
export function checkRepeatedKeys(document: Document, findings: PlacedFinding[]): void {
  if (valueAt(document.value, 'kind') === 'CustomResourceDefinition') return;
  for (const { key, line } of document.repeatedKeys!()) {
    const wording: Wording = {
      code: 'repeated-key',
      message: `the key ${show(key)} stands twice in one mapping`,
      consequence: 'all that the first one sets is ignored',
      fix: 'merge the two',
    };
    findings.push(atLine('warning', document.file, line, wording));
  }
}
