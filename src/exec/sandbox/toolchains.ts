// What programs need of the home folder.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isWithin } from '../../files/paths.ts';

export const words = (text: string): string[] => text.trim().split(/\s+/);

/** In the home folder. Those that commands write to are in caches.ts, and those that may hold a token in secrets.ts. */
export const TOOLCHAINS = words(`
  .nvm .fnm .volta .nodenv .bun .deno .local/share/fnm .local/share/pnpm .config/nvm .config/yarn/global .nvmrc .node-version
  .pyenv .rye .pixi .local/share/uv .local/share/pipx .local/pipx .local/lib .local/include .python-version
  .virtualenvs .local/share/virtualenvs .local/share/hatch .local/share/pdm .local/share/pypoetry .config/pypoetry/config.toml
  .conda .mamba miniconda3 anaconda3 miniforge3 mambaforge micromamba .local/share/mamba
  .rustup .asdf .asdfrc .tool-versions .proto .local/share/mise .local/state/mise .nix-profile
  .sdkman .jenv .jdks .m2/wrapper .m2/toolchains.xml .ivy2 .sbt .konan Android/Sdk .dotnet .nuget/packages
  .rbenv .rvm .rubies .gem .local/share/gem .ruby-version .goenv .ghcup .cabal .stack .opam .julia .juliaup .mix .hex/packages
  .pub-cache .config/git/ignore .config/git/attributes .terminfo
`);

/** Each names folders or files that programs need, wherever they are. */
export const TOOLCHAIN_VARIABLES = words(`
  NVM_DIR FNM_DIR VOLTA_HOME N_PREFIX BUN_INSTALL DENO_INSTALL PNPM_HOME COREPACK_HOME NODE_PATH PLAYWRIGHT_BROWSERS_PATH
  PYENV_ROOT VIRTUAL_ENV WORKON_HOME PIPX_HOME PYTHONHOME PYTHONPATH PYTHONUSERBASE PIP_FIND_LINKS PIP_CONSTRAINT
  UV_PYTHON_INSTALL_DIR UV_TOOL_DIR UV_PROJECT_ENVIRONMENT CONDA_PREFIX CONDA_EXE CONDA_ENVS_PATH MAMBA_ROOT_PREFIX MAMBA_EXE
  RUSTUP_HOME GOROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR MISE_STATE_DIR SDKMAN_DIR JAVA_HOME MAVEN_HOME M2_HOME CLASSPATH
  ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT FLUTTER_ROOT RBENV_ROOT GEM_HOME GEM_PATH CUDA_HOME VCPKG_ROOT
  LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH CC CXX
`);

/** Each names the certificates that a company's network needs. */
export const CERTIFICATE_VARIABLES = words(`
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO CARGO_HTTP_CAINFO
`);

/** Many programs keep their files in each of these, so none is ever shown whole. */
const SHARED = /^(?:\.local(?:\/(?:share|state|opt))?|\.config|\.cache|\.var(?:\/app)?)(?=\/|$)/;
/** These hold programs beside what is private: a shell's settings, or an editor's or an agent's history. */
const PRIVATE = /dotfiles|^\.(?:oh-my-.*|zsh|bash.*|claude|codex|gemini|qwen|docker|atuin|.*-server|vscode.*|cursor)$/;
/** One of these beside `bin` marks an installation, whose programs need the rest of it. */
const SIGNS_OF_INSTALLATION = words('lib libexec share pyvenv.cfg conda-meta');

/** The dot-folder of one program, such as `~/.pyenv` or `~/.local/share/fnm`, that holds a path. */
function dotFolderOf(path: string, home: string): string | undefined {
  const below = relative(home, path);
  if (!isWithin(home, path) || !below.startsWith('.')) return undefined;
  const shared = SHARED.exec(below)?.[0] ?? '';
  const [name] = below.slice(shared.length).split('/').filter(Boolean);
  return name && !PRIVATE.test(name) ? join(home, shared, name) : undefined;
}

export function isSharedFolder(path: string, home: string): boolean {
  const below = relative(home, path);
  return isWithin(path, home) || SHARED.exec(below)?.[0] === below;
}

/** All that the programs in a folder may need, where that is more than the folder. */
export function installationOf(folder: string, home: string): string | undefined {
  const parent = dirname(folder);
  const isInstallation = (): boolean =>
    /^(?:s?bin|condabin)$/.test(basename(folder)) &&
    !isSharedFolder(parent, home) &&
    !PRIVATE.test(basename(parent)) &&
    SIGNS_OF_INSTALLATION.some((name) => existsSync(join(parent, name)));
  const packages = /^.*?\/node_modules(?=\/)/.exec(folder)?.[0];
  return dotFolderOf(folder, home) ?? packages ?? (isInstallation() ? parent : undefined);
}
