/** How AWS CDK and CDK for Terraform spell a value that is known only later, such as `${Token[TOKEN.12]}`. */
const TOKEN = /\$\{\w{0,8}Token\[[\w.:-]{1,200}\]\}/;

/** Such text has no format yet. A cdk8s resolver, or the library that deploys the chart, replaces the token. */
export function holdsToken(text: unknown): boolean {
  return typeof text === 'string' && text.includes('Token[') && TOKEN.test(text);
}
