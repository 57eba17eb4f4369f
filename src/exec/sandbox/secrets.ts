import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bind, emptyFolder, existing, type Mount } from './mounts.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** In the home folder. */
const STORES = words(`
  .ssh .gnupg .password-store .pki .local/share/keyrings .local/share/kwalletd .vault-token .netrc .authinfo
  .git-credentials .config/git/credentials .config/gh .config/hub .config/glab-cli .config/github-copilot
  .aws .azure .oci .kube .config/gcloud .config/doctl .config/rclone .s3cfg .boto .fly/config.yml .config/.wrangler
  .docker/config.json .config/containers/auth.json .terraform.d/credentials.tfrc.json .terraformrc .pulumi/credentials.json
  .config/op .config/sops .pgpass .my.cnf .mylogin.cnf .env
  .pypirc .config/pypoetry/auth.toml .cargo/credentials .cargo/credentials.toml .gem/credentials
  .local/share/gem/credentials .composer/auth.json .config/composer/auth.json .m2/settings-security.xml
  .cache/huggingface/token .cache/huggingface/stored_tokens .huggingface/token .kaggle
  .claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .qwen/oauth_creds.json
  .local/share/opencode/auth.json
  .mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge snap/firefox
  .bash_history .zsh_history .local/share/fish/fish_history .python_history .node_repl_history .psql_history .mysql_history
`);
const STORE_VARIABLES = words(
  'GNUPGHOME PASSWORD_STORE_DIR GH_CONFIG_DIR AWS_SHARED_CREDENTIALS_FILE KUBECONFIG NETRC',
);

/** Settings that commands need, such as a registry's address, and that may hold a token too. */
const SETTINGS_FILES = words(`
  .npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .condarc
  .cargo/config .cargo/config.toml .config/go/env .gemrc .bundle/config .m2/settings.xml .gradle/gradle.properties
  .gitconfig .config/git/config
`);
const SETTINGS_VARIABLES = words('NPM_CONFIG_USERCONFIG npm_config_userconfig PIP_CONFIG_FILE GIT_CONFIG_GLOBAL');

/** Folders of the home that a variable can move. */
const MOVED_BY = {
  '.config/': 'XDG_CONFIG_HOME',
  '.local/share/': 'XDG_DATA_HOME',
  '.cache/': 'XDG_CACHE_HOME',
  '.cargo/': 'CARGO_HOME',
  '.docker/': 'DOCKER_CONFIG',
  '.gradle/': 'GRADLE_USER_HOME',
};

const SECRET_NAME = String.raw`(?:token|password|passphrase|secret|api_?key|_auth|AuthIdent|extraheader)`;
const SECRET_LINE_STARTS = [
  String.raw`[^\s=]*${SECRET_NAME}"?(?:[ \t]*[=:]|[ \t]+")`,
  // npm's client key, and Bundler's login for a host.
  String.raw`.*PRIVATE KEY-----\\n`,
  String.raw`BUNDLE_\w+__\w+: "[^"/]+:`,
];
const SECRET_LINE = new RegExp(String.raw`^[ \t#;]*(?:${SECRET_LINE_STARTS.join('|')}).*\r?\n?`, 'gim');
const SECRET_FIELD = new RegExp(String.raw`(\b${SECRET_NAME}"?[ \t]*[=:][ \t]*)"[^"\n]*"`, 'gi');
const SECRET_ELEMENT = /<(password|passphrase)>[^<]*<\/\1>/g;
const LOGIN_IN_URL = /(?<=https?:\/\/)[^\s/"']+@/g;
/** Such as `${NPM_TOKEN}`: the user's way to give commands a token on purpose. */
const FROM_VARIABLE = /\$\{[\w.]+\}/;

/** A settings file of a package manager or of git, less its tokens and passwords. */
export function withoutSecrets(text: string): string {
  const drop = (match: string): string => (FROM_VARIABLE.test(match) ? match : '');
  return text
    .replace(SECRET_LINE, drop)
    .replace(SECRET_FIELD, (match, name: string) => drop(match) || `${name}""`)
    .replace(SECRET_ELEMENT, drop)
    .replace(LOGIN_IN_URL, drop);
}

function pathsOf(names: string[], variables: string[], home: string, env: Record<string, string>): string[] {
  const moved = Object.entries(MOVED_BY).flatMap(([prefix, variable]) => {
    const folder = env[variable];
    if (!folder) return [];
    return names.filter((name) => name.startsWith(prefix)).map((name) => join(folder, name.slice(prefix.length)));
  });
  return [
    ...names.map((name) => join(home, name)),
    ...moved,
    ...variables.flatMap((name) => env[name]?.split(':') ?? []),
  ];
}

function readIfAllowed(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/**
 * Stores of secrets appear empty, since many programs fail on a file that they can't read. `fileWith` gives a file with
 * that content to mount.
 */
export function secretMounts(home: string, env: Record<string, string>, fileWith: (text: string) => string): Mount[] {
  const stores = pathsOf(STORES, STORE_VARIABLES, home, env);
  const settings = existing(pathsOf(SETTINGS_FILES, SETTINGS_VARIABLES, home, env), (stats) => stats.isFile());
  return [
    ...existing(stores, (stats) => stats.isDirectory()).map((path) => emptyFolder('secret', path)),
    ...existing(stores, (stats) => stats.isFile()).map((path) => bind('secret', path, fileWith(''))),
    ...settings.flatMap((path) => {
      const text = readIfAllowed(path);
      const cleaned = withoutSecrets(text);
      return cleaned === text ? [] : [bind('secret', path, fileWith(cleaned))];
    }),
  ];
}
