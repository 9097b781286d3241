import type { Flag, Grammar, Usage, Values } from "./grammar.ts";

/** It works both when it is sourced and as a file on `fpath`. */
export function zshScript({ flags, commands }: Grammar): string {
  return `#compdef threadplan
# Completion for threadplan in zsh. In ~/.zshrc, after compinit: eval "$(threadplan completion zsh)"
_threadplan() {
  local curcontext="$curcontext" state state_descr line
  local -A opt_args
  local -a subcommands=(
${commands.map(({ name, description }) => `    ${quoted(`${name}:${description}`)}`).join("\n")}
  )
  _arguments -C ${flags.flatMap(flagSpecs).join(" ")} '1: :->command' '*:: :->rest' && return
  case $state in
    command) _describe command subcommands ;;
    rest)
      case $words[1] in
${commands.map(branch).join("\n")}
      esac ;;
  esac
}

if [[ $funcstack[1] == _threadplan ]]; then _threadplan "$@"; else compdef _threadplan threadplan; fi`;
}

function branch({ name, flags, operands }: Usage): string {
  const specs = [...flags.flatMap(flagSpecs), ...operands.map((values) => quoted(`:argument:${action(values)}`))];
  return `        ${name}) _arguments${specs.map((spec) => ` \\\n          ${spec}`).join("")} ;;`;
}

function flagSpecs({ names, description, takes }: Flag): string[] {
  const text = `[${description.replace(/[[\]:\\]/g, "\\$&")}]`;
  return names.map((name) => quoted(takes ? `*${name}=${text}:value:${action(takes)}` : `${name}${text}`));
}

function action(values: Values): string {
  if (typeof values === "string") return values === "file" ? "_files" : "_files -/";
  return values.length > 0 ? `(${values.join(" ")})` : " ";
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
