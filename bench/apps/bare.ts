/** The floor: `bare OUTDIR OBJECTS.json` has cdk8s write ready-made objects. */
import { readFileSync } from 'node:fs';
import { ApiObject, ApiObjectProps, App, Chart } from 'cdk8s';

const [outdir, file] = process.argv.slice(2);
const app = new App({ outdir });
const chart = new Chart(app, 'main');
const objects: ApiObjectProps[] = JSON.parse(readFileSync(file, 'utf8'));
objects.forEach((object, index) => new ApiObject(chart, `object-${index}`, object));
app.synth();
