// What looks like a credential. Each pattern is bounded or consumes what it scans, so that time stays linear.

const HIDDEN = '***';
const LONGEST_CREDENTIAL = 5000;

const SECRET_WORD =
  /(token|password|passwd|passphrase|secret|credentials?|(private|api|access|secret|license|ssh)_?key)(_|$)/;
const SECRET_ENDING =
  /((?<!by|com|sur|tres|over|under)pass|psw|pswd|passcode|(^|_)(pat|pwd?|serial|licen[cs]e|creds|auth(orization|_config|_header)?|cookie|dsn|\w+_key))(_(b64|base64|base_64|json|pem|\d+))?$/;
/** Names of what describes or locates a credential, and of keys that open nothing. */
const DESCRIBES =
  /_(ur[il]|endpoint|host|server|file|path|dir|name|namespace|ref|arn|id|type|ttl|timeout|seconds|expiration|region|user(name)?|helper|provider|store|stdin|audience|enabled|error|exception|fail(ed|ure)|missing|found|synced|invalid|expired)$|(cache|pub|public|topology|partition|sort|project|label)_key$|(tls|ssl|pull|from|existing|io_auth)_secret$|^checksum_|_inject_/;

const VARIABLE = String.raw`\$(?:\(\w+\)|\{\w+\}|[A-Z_][A-Z_\d]*)`;
/** Values that only point at a credential, or switch something. */
const HARMLESS = new RegExp(
  String.raw`^(|[Tt]rue|TRUE|[Ff]alse|FALSE|yes|no|on|off|none|null|[01]|\*+|[.~]?/[a-z\d_./-]+|/(etc|home|mnt|opt|run|var)/[\w./-]+|${VARIABLE}|\$\((cat|<).*)$`,
);
const PASSWORD = String.raw`(?!${VARIABLE}@)\S{1,500}(?=@(?!sha\d)[\w[$])`;
const VALUE = String.raw`\\?"[^"\n]{0,500}"|'[^'\n]{0,500}'|[^\s"'&;]{1,500}`;

/** Credentials under any name. The first group stays, and the rest of the match is hidden. */
const SHAPES = [
  /(-----BEGIN )[A-Z\d ]{0,30}PRIVATE KEY[^]*/g,
  // A private key that has lost its first line.
  /()\b(?:MI[GI][\w+/]{3}IBA[AD]|MHcCAQEE|MIGHAgEA|MC4CAQAw|b3BlbnNzaC1rZXk)[\w+/=\s\\]*/g,
  /(gh[pousr]_|github_pat_)\w{8,}/g,
  /\b(gl(?:pat|rt|dt)-|xox[abeprs]-|xapp-|dckr_pat_|[sr]k_live_|AGE-SECRET-KEY-|tskey-|pypi-AgE)[\w-]{8,}/g,
  /\b(npm_|hf_|hv[sb]\.|sq[apu]_|dop_v1_|sk-(?:proj-|ant-)?|AIza|ya29\.|AKCp|SG\.)(?=[\w.-]{0,30}[A-Z\d])[\w.-]{30,}/g,
  /\b(A[KS]IA)[A-Z\d]{16}\b/g,
  /(?<![\w-])(eyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  new RegExp(String.raw`(://)[^/\s:]{0,200}:(?!\d{1,5}/)${PASSWORD}`, 'g'),
  new RegExp(String.raw`(^|[\s="',])(?!mailto:|npm:)[\w.%+\\@-]{1,100}:(?!//)${PASSWORD}`, 'g'),
  /(https?:\/\/)[^/\s:@$*]{1,500}(?=@)/gi,
  /(hooks\.slack\.com\/|webhook\.office\.com\/|api\.telegram\.org\/bot|discord(?:app)?\.com\/api\/webhooks\/)[^\s"'$]+/gi,
  /([?&](?:sig|signature|x-amz-signature|key|code)=)[^\s"'&$]{4,}/gi,
  /(\b(?:[Bb]earer|Basic) +)(?=[\w.~+/-]{0,40}(?:[\d=]|[a-z][A-Z]))[\w.~+/=-]{8,}/g,
  /(\b(?:curl|wget)\b[^\n|;]{0,200}? (?:-u|-U|--user|--proxy-user)[ =]?["']?)[^\s:]{1,100}:(?!\$)[^\s"']+/g,
  /(\b(?:echo|printf) +(?:-n +|["']?%s(?:\\n)?["']? +)?["']?)[^\s"'$%-][^\n|]{0,500}?(?=["']? *\|[^\n|]{0,200}(?:\blogin\b|-stdin\b))/g,
  /(\b(?:login|sshpass|mysql)\b[^\n|;&]{0,200}? -p[ =]?["']?)[^\s"'$][^\s"']*/g,
];

/** A name, what joins it to its value, and the value: in a shell, a query, a flag, JSON, YAML or a header. */
const SETTINGS = [
  /(?<![\w.-])([\w.-]{1,100})( ?= ?)/g,
  /(?<![\w-])(--[\w-]{1,100}|password(?= \S+$)|_authToken)( +)(?!-)/gm,
  /["']([\w.-]{1,100})(\\?["'] ?: *)(?=\\?["'])/g,
  /(?:^[ \t-]{0,40}|["'{,] ?)([\w-]{1,100})(: +(?:(?:[Bb]earer|Basic|token) +)?)(?![{[])/gm,
];

/** Whether a variable, flag, header or annotation of this name usually holds a credential. */
export function isCredentialName(name: string): boolean {
  const words = name
    .slice(-200)
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');
  // In Vault's AppRole, this id is the password.
  if (/(^|_)secret_id$/.test(words)) return true;
  return (SECRET_WORD.test(words) || SECRET_ENDING.test(words)) && !DESCRIBES.test(words);
}

/** Whether a value is a credential because of the name that it stands under. */
export function isNamedCredential(name: string, value: string): boolean {
  // Whoever has a webhook's address can post to it.
  if (/hook/i.test(name) && /^https?:\/\/[^/\s]+\/[^$]{8}/i.test(value)) return true;
  return isCredentialName(name) && !HARMLESS.test(value);
}

/** Whether text has a credential anywhere in it, as it is or in base64. */
export function holdsCredential(text: string): boolean {
  return hideCredentials(text) !== text;
}

/**
 * Text that a message or a log may show. It also hides what is only likely to be secret, where that costs the reader
 * little: any PEM block, the user in any URL, and 40 hex digits, which are a commit or one of GitHub's older tokens.
 */
export function redact(text: string): string {
  return hideCredentials(text)
    .replace(/(\/\/)[^/\s]{1,500}@/g, `$1${HIDDEN}@`)
    .replace(/(gh[pousr]_|github_pat_)\w+/g, `$1${HIDDEN}`)
    .replace(/\b[\da-f]{40}\b/g, HIDDEN)
    .replace(/-----BEGIN[^]*/, `-----BEGIN ${HIDDEN}`);
}

/** The start of a text, redacted. A credential is known by its whole, so the text is cut only afterwards. */
export function redactedStart(text: string, length: number): string {
  return redact(text.slice(0, length + LONGEST_CREDENTIAL)).slice(0, length);
}

function hideCredentials(text: string): string {
  return hidePlain(text).replace(/[A-Za-z\d+/]{16}[A-Za-z\d+/\r\n]*=*/g, (encoded) => {
    const decoded = Buffer.from(encoded, 'base64').toString();
    // Other bytes than text would match by chance.
    const [start] = /^[\s -~]*/.exec(decoded)!;
    return hidePlain(start) === start ? encoded : HIDDEN;
  });
}

function hidePlain(text: string): string {
  const shaped = SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${HIDDEN}`), text);
  return SETTINGS.reduce(hideSettings, shaped.replace(/(https?:\/\/[^/\s"']+)([^\s"']*)/gi, hideRandomParts));
}

function hideSettings(text: string, setting: RegExp): string {
  const valuePattern = new RegExp(VALUE, 'y');
  let [result, copied] = ['', 0];
  for (const { 0: opening, 1: name, index } of text.matchAll(setting)) {
    const start = (valuePattern.lastIndex = index + opening.length);
    const [value] = (index >= copied && isCredentialName(name) && valuePattern.exec(text)) || [];
    if (!value || HARMLESS.test(value.replace(/^\\?["']|\\?["']$/g, ''))) continue;
    result += text.slice(copied, start) + HIDDEN;
    copied = start + value.length;
  }
  return result + text.slice(copied);
}

/** A long random part of a URL is a token, unless it has the length of a commit or a digest, or names an Azure tenant. */
function hideRandomParts(url: string, origin: string, rest: string): string {
  if (/\.(microsoftonline\.\w+|windows\.net)$/.test(origin)) return url;
  const isRandom = (part: string): boolean => /\d/.test(part) && !/^(\d+|[\da-f]{40}|[\da-f]{64})$/.test(part);
  const parts = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]{20}[a-z\d]*|(?<=hooks?\/)[\w-]{12,}/gi;
  return origin + rest.replace(parts, (part) => (isRandom(part) ? HIDDEN : part));
}
