import { valueAt } from './data';
import { atLine, FileFinding, Remark } from './findings';
import { Document } from '../manifests/document';
import { show } from '../rules/problem';

/** Helm and kubectl let the last of two equal keys win without a word. */
export function checkRepeatedKeys(document: Document, findings: FileFinding[]): void {
  if (valueAt(document.value, 'kind') === 'CustomResourceDefinition') return;
  for (const { key, line } of document.repeatedKeys!()) {
    const remark: Remark = {
      code: 'repeated-key',
      message: `the key ${show(key)} stands twice in one mapping`,
      consequence: 'all that the first one sets is ignored',
      fix: 'merge the two',
    };
    findings.push(atLine('warning', document.file, line, remark));
  }
}
