const SECRETS = [
  /(^|\/)(\.env(\.[^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars)$/i,
  /(^|\/)(\.netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.vault-token)$/i,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|credentials|\.?(credentials|secrets?)\.(json|ya?ml|toml))$/i,
  /\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfstate\.backup|tfvars)$/i,
  /(^|\/)(\.ssh|\.gnupg|\.aws|\.kube|\.config\/gcloud)(\/|$)/i,
  /(^|\/)(\.docker\/config\.json|\.config\/gh\/hosts\.yml)$/i,
];
const TEMPLATE = /[./](example|sample|template|dist)(\.env)?$/i;

const RUN_LATER = [
  /(^|\/)(\.git|\.husky|\.githooks|\.wilk)(\/|$)/i,
  /(^|\/)(\.wilkrc\.json|\.envrc|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.vscode\/(tasks|settings)\.json)$/i,
  /(^|\/)(\.bashrc|\.bash_profile|\.profile|\.zshrc|\.zshenv|\.zprofile|\.gitconfig|\.config\/(fish|git|wilk)\/.*)$/i,
];

/** By name alone: whether such a file usually holds keys or passwords. */
export function isSecret(path: string): boolean {
  return SECRETS.some((pattern) => pattern.test(path)) && !TEMPLATE.test(`/${path}`);
}

/** Whether git, a shell, an editor or Wilk acts on such a file without anybody asking it to. */
export function runsLater(path: string): boolean {
  return RUN_LATER.some((pattern) => pattern.test(path));
}
