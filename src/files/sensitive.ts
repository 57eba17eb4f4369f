const ENV_FILE = /(^|\/)(\.env([._-][^/]*)?|[^/]+\.env|\.dev\.vars(\.[^/]+)?|\.envrc|\.flaskenv)$/i;
const ENV_EXAMPLES = [
  /(^|[/._-])(examples?|samples?|template|tpl|dist)(\.env)?$/i,
  /(^|\/|\.env\.)(defaults?|schema)(\.env|\.json)?$/i,
  /\.env[._-](examples?|samples?|template|tpl)\.[^/]+$/i,
];
/** Projects commit these, so only a secret in one keeps it out. */
const SHARED_ENV_FILE = /\.(envrc|flaskenv|[cm]?[jt]s)$/i;

const SECRETS = [
  ENV_FILE,
  /(^|\/)(\.netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.vault-token)$/i,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|credentials|\.?(credentials|secrets?)\.(json|ya?ml|toml))$/i,
  /\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfstate\.backup|tfvars)$/i,
  /(^|\/)(\.ssh|\.gnupg|\.aws|\.kube|\.config\/gcloud)(\/|$)/i,
  /(^|\/)(\.docker\/config\.json|\.config\/gh\/hosts\.yml)$/i,
];
const TEMPLATE = /([./]|\.env[_-])(example|sample|template|dist)(\.env)?$/i;

const RUN_LATER = [
  /(^|\/)(\.git|\.husky|\.githooks|\.wilk)(\/|$)/i,
  /(^|\/)(\.wilkrc\.json|\.envrc|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.vscode\/(tasks|settings)\.json)$/i,
  /(^|\/)(\.bashrc|\.bash_profile|\.profile|\.zshrc|\.zshenv|\.zprofile|\.gitconfig|\.config\/(fish|git|wilk)\/.*)$/i,
];

/** By name alone: a file of variables, which may be secret. An example's values are placeholders. */
export const isEnvFile = (path: string): boolean =>
  ENV_FILE.test(path) && !ENV_EXAMPLES.some((pattern) => pattern.test(path));

/** One that belongs in no commit, whatever it holds. */
export const isPrivateEnvFile = (path: string): boolean => isEnvFile(path) && !SHARED_ENV_FILE.test(path);

/** By name alone: whether such a file usually holds keys or passwords. */
export function isSecret(path: string): boolean {
  return SECRETS.some((pattern) => pattern.test(path)) && !TEMPLATE.test(`/${path}`);
}

/** Whether git, a shell, an editor or Wilk acts on such a file without anybody asking it to. */
export function runsLater(path: string): boolean {
  return RUN_LATER.some((pattern) => pattern.test(path));
}
