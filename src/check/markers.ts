import { elementAt, Path } from '../rules/problem';
import { Reporter, unresolved } from '../sources/findings';
import { markerIn } from '../sources/markers';

/** Scripts and other tools' settings have markers of their own. */
const FREE_TEXT = /^(command|args|annotations|podAnnotations)$/;

/** No other rule looks at the form of these names. */
const GITHUB_NAME = /^(enterprise|organization|repository)$/;

/** Names the markers that broke no other rule. */
export function checkMarkers(value: unknown, reporter: Reporter, path: Path = []): void {
  if (Array.isArray(value)) {
    value.forEach((item, index) => checkMarkers(item, reporter, [...path, elementAt(item, index)]));
  } else if (typeof value === 'object' && value !== null) {
    for (const [key, field] of Object.entries(value)) {
      if (!FREE_TEXT.test(key)) checkMarkers(field, reporter, [...path, key]);
    }
  } else {
    const marker = markerIn(value);
    if (marker && GITHUB_NAME.test(String(path.at(-1)))) {
      reporter.error(path, unresolved(marker.shown, 'no runner registers'));
    } else if (marker && !marker.isDoubtful && !reporter.hasFailed(path)) {
      reporter.warning(path, unresolved(marker.shown, 'unless a tool replaces it, it is used as text'));
    }
  }
}
