import { homedir } from 'node:os';
import { join } from 'node:path';
import { maskKeyShapes } from '../../text/key-shapes.ts';
import { entriesOf, smallText, sourceFolders } from '../../files/walk.ts';
import { isEnvFile, isSecret } from '../../files/sensitive.ts';
import { bind, emptyFolder, existing, type Mount } from './mounts.ts';
import type { SandboxSettings } from './settings.ts';
import { words } from './toolchains.ts';

/** Gives a file with that content, to mount. */
export type FileWith = (text: string) => string;

/** In the home folder. They stay hidden when a folder around them is shown. */
const STORES = words(`
  .ssh .gnupg .password-store .pki .local/share/keyrings .local/share/kwalletd .vault-token .netrc .authinfo
  .git-credentials .config/git/credentials .config/gh .config/hub .config/glab-cli .config/github-copilot
  .aws .azure .oci .kube .config/gcloud .config/doctl .config/rclone .s3cfg .boto .fly/config.yml .config/.wrangler
  .docker/config.json .config/containers/auth.json .terraform.d/credentials.tfrc.json .terraformrc .pulumi/credentials.json
  .config/op .config/sops .pgpass .my.cnf .mylogin.cnf .env
  .pypirc .local/share/uv/credentials .config/pypoetry/auth.toml .cargo/credentials .cargo/credentials.toml .gem/credentials
  .local/share/gem/credentials .composer/auth.json .config/composer/auth.json .m2/settings-security.xml
  .cache/huggingface/token .cache/huggingface/stored_tokens .huggingface/token .kaggle
  .claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .qwen/oauth_creds.json
  .local/share/opencode/auth.json
  .mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge snap/firefox
  .bash_history .zsh_history .local/share/fish/fish_history .python_history .node_repl_history .psql_history .mysql_history
`);
const STORE_VARIABLES = words(
  'GNUPGHOME PASSWORD_STORE_DIR GH_CONFIG_DIR AWS_SHARED_CREDENTIALS_FILE KUBECONFIG NETRC UV_CREDENTIALS_DIR',
);

/** Settings that commands need, such as a registry's address, and that may hold a token too. */
const SETTINGS_FILES = words(`
  .npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .condarc
  .cargo/config .cargo/config.toml .config/go/env .gemrc .bundle/config .m2/settings.xml .gradle/gradle.properties
  .gitconfig .config/git/config .gradle/init.gradle .mambarc .config/conda/.condarc .config/rustfmt/rustfmt.toml
  .config/mise/config.toml .config/mise/settings.toml .mise.toml mise.toml .nuget/NuGet/NuGet.Config .config/pdm/config.toml
`);
const SETTINGS_VARIABLES = words(
  'NPM_CONFIG_USERCONFIG npm_config_userconfig PIP_CONFIG_FILE UV_CONFIG_FILE CONDARC GIT_CONFIG_GLOBAL',
);
const SYSTEM_SETTINGS = words('/etc/gitconfig /etc/npmrc /usr/etc/npmrc /usr/local/etc/npmrc /etc/pip.conf');

/** The names that programs give such files in their own folders. */
const STORE_NAME = /^(?:.*[._-])?(?:tokens?|credentials?|secrets?|auth|history)(?:\.(?:json|ya?ml|toml|txt|ini))?$/i;
const SETTINGS_NAME = /^(?:(?:config|settings)(?:\.(?:json|ya?ml|toml|ini))?|\.(?:npm|conda)rc|pip\.conf)$/;

/** Folders of the home that a variable can move. */
const MOVED_BY = {
  '.config/': 'XDG_CONFIG_HOME',
  '.local/share/': 'XDG_DATA_HOME',
  '.local/state/': 'XDG_STATE_HOME',
  '.cache/': 'XDG_CACHE_HOME',
  '.cargo/': 'CARGO_HOME',
  '.docker/': 'DOCKER_CONFIG',
  '.gradle/': 'GRADLE_USER_HOME',
};

const SECRET_NAME = String.raw`(?:token|password|passphrase|pass|secret|(?:api|access|secret|private)[_.-]?key|_auth|AuthIdent|extraheader)`;
const SECRET_LINE_STARTS = [
  String.raw`[^\s=]*${SECRET_NAME}"?(?:[ \t]*[=:]|[ \t]+")`,
  // npm's client key, a password in git's helper, and NuGet's and Bundler's logins.
  String.raw`.*PRIVATE KEY(?: BLOCK)?-----\\n`,
  String.raw`helper[ \t]*=.*password=`,
  String.raw`<add key="(?:ClearText)?Password"`,
  String.raw`BUNDLE_\w+__\w+: "[^"/]+:`,
];
const SECRET_LINE = new RegExp(String.raw`^[ \t#;]*(?:${SECRET_LINE_STARTS.join('|')}).*\r?\n?`, 'gim');
const SECRET_FIELD = new RegExp(String.raw`(\b${SECRET_NAME}"?[ \t]*[=:][ \t]*)"[^"\n]*"`, 'gi');
const SECRET_ELEMENT = new RegExp(
  String.raw`<([\w.-]*${SECRET_NAME})>[^<]*</\1>|<httpHeaders>[^]*?</httpHeaders>`,
  'gi',
);
const LOGIN_IN_URL = /(?<=https?:\/\/)[^\s/"']+@|(?<=https?:\/\/[^\s/]+)\/t\/[\w-]{20,}/g;
/** Such as `${NPM_TOKEN}`: the user's way to give commands a token on purpose. */
const FROM_VARIABLE = /\$\{(?:env\.)?(\w+)\}/;

/**
 * A settings file of a package manager or of git, less its tokens and passwords. One that comes from a variable stays if
 * that is `passed`: otherwise Yarn would refuse to start for the lack of it.
 */
export function withoutSecrets(text: string, passed: readonly string[] = []): string {
  const drop = (match: string): string => (passed.includes(FROM_VARIABLE.exec(match)?.[1] ?? '') ? match : '');
  const left = text
    .replace(SECRET_LINE, drop)
    .replace(SECRET_FIELD, (match, name: string) => drop(match) || `${name}""`)
    .replace(SECRET_ELEMENT, drop)
    .replace(LOGIN_IN_URL, drop);
  return left.replace(/^.+$/gm, (line) => (FROM_VARIABLE.test(line) ? line : maskKeyShapes(line)));
}

/** Each of these paths of the home folder, and where a variable may have moved it. */
export function inHome(names: readonly string[], env: Record<string, string>): string[] {
  const moved = Object.entries(MOVED_BY).flatMap(([prefix, variable]) => {
    const folder = env[variable];
    if (!folder) return [];
    return names.filter((name) => name.startsWith(prefix)).map((name) => join(folder, name.slice(prefix.length)));
  });
  return [...names.map((name) => join(env.HOME || homedir(), name)), ...moved];
}

const namedBy = (variables: string[], env: Record<string, string>): string[] =>
  variables.flatMap((name) => env[name]?.split(':') ?? []);

export function settingsFiles(env: Record<string, string>): string[] {
  // A Node of the user's own has npm's global settings beside it.
  const ofNode = namedBy(['PATH'], env).map((folder) => join(folder, '../etc/npmrc'));
  return [...inHome(SETTINGS_FILES, env), ...namedBy(SETTINGS_VARIABLES, env), ...SYSTEM_SETTINGS, ...ofNode];
}

export interface SecretFiles {
  stores: string[];
  settings: string[];
}

/** What may hold a secret in a program's or a library's folder. `isDeep` also looks for `.env` files further down. */
export function secretsIn(folder: string, { isDeep = false } = {}): SecretFiles {
  const entries = entriesOf(folder).filter((entry) => !entry.isSymbolicLink());
  const files = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const settings = [...files.filter((name) => SETTINGS_NAME.test(name)), ...(entries.length ? ['.git/config'] : [])];
  const stores = files.filter((name) => !settings.includes(name) && (isSecret(name) || STORE_NAME.test(name)));
  const deeper = [...sourceFolders(isDeep ? [folder] : [])].flatMap(([each, inside]) =>
    inside.filter((entry) => entry.isFile() && isEnvFile(entry.name)).map(({ name }) => join(each, name)),
  );
  return {
    stores: [...stores.map((name) => join(folder, name)), ...deeper],
    settings: settings.map((name) => join(folder, name)),
  };
}

/** For the usual files and for those `found`. Stores appear empty, since many programs fail on a file that they can't read. */
export function secretMounts(found: SecretFiles, { env, passed }: SandboxSettings, fileWith: FileWith): Mount[] {
  const stores = existing([...inHome(STORES, env), ...namedBy(STORE_VARIABLES, env), ...found.stores]);
  return [
    ...existing(stores, (stats) => stats.isDirectory()).map((path) => emptyFolder('secret', path)),
    ...existing(stores, (stats) => stats.isFile()).map((path) => bind('secret', path, fileWith(''))),
    ...existing(found.settings).flatMap((path) => {
      const text = smallText(path);
      const cleaned = withoutSecrets(text, passed);
      return cleaned === text ? [] : [bind('secret', path, fileWith(cleaned))];
    }),
  ];
}
