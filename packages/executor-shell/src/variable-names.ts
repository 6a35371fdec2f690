export const VARIABLE_NAME = /^[A-Za-z_][A-Za-z0-9_]*$/;

export function badNameMessage(name: string): string {
  return `"${name}" cannot be the name of a variable. Use letters, digits and _, and do not start with a digit.`;
}

/** Names, with `*` for any text, that make a program load code, or settings that can name code. */
const LOADERS: readonly string[] = [
  // The dynamic linker and the C library
  "LD_* DYLD_* _RLD* LIBPATH SHLIB_PATH GCONV_PATH GLIBC_TUNABLES LOCPATH NLSPATH OPENSSL_CONF* OPENSSL_ENGINES OPENSSL_MODULES",
  // Shells
  "PATH ENV BASH* SHELL SHELLOPTS IFS CDPATH FPATH GLOBIGNORE PS0 PS1 PS2 PS4 PROMPT_COMMAND ZDOTDIR",
  // Where start-up files are looked for
  "HOME XDG_CONFIG_* XDG_DATA_* CURL_HOME WGETRC KUBECONFIG DOCKER_CONFIG AWS_CONFIG_FILE ANSIBLE_CONFIG PSQLRC",
  // Interpreters
  "NODE_OPTIONS NODE_PATH NODE_REPL_EXTERNAL_MODULE BUN_OPTIONS PYTHON* PERL* RUBY* GEM_HOME GEM_PATH",
  "BUNDLE_GEMFILE LUA_* PHPRC PHP_INI_SCAN_DIR TCLLIBPATH AWKPATH AWKLIBPATH R_PROFILE* R_LIBS* CLASSPATH JAVA_HOME",
  "*JAVA_OPTIONS JAVA_OPTS JAVA_TOOL_OPTIONS DOTNET_STARTUP_HOOKS CORECLR_* PSMODULEPATH GOFLAGS MAKEFLAGS MAKEFILES",
  // Programs that other programs start
  "GIT_CONFIG* GIT_SSH* GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_TEMPLATE_DIR GIT_DIR *_ASKPASS",
  "EDITOR *_EDITOR VISUAL PAGER *_PAGER MANPAGER BROWSER LESSOPEN LESSCLOSE TAR_OPTIONS RSYNC_RSH",
];

const LOADER = new RegExp(`^(${LOADERS.join(" ").replaceAll("*", ".*").replaceAll(" ", "|")})$`);

/** Whether setting the variable could run code that the script's checksum does not cover. */
export function loadsCode(name: string): boolean {
  // npm is the one that reads its names in any letter case.
  return LOADER.test(name) || /^npm_config_/i.test(name);
}
