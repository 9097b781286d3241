import type { Flag, Grammar, Values } from "./grammar.ts";

/** It needs neither bash 4 nor the bash-completion package. */
export function bashScript({ flags, commands }: Grammar): string {
  const places = [
    `":-") words="${namesOf(flags)}" ;;`,
    `":0") words="${commands.map(({ name }) => name).join(" ")}" ;;`,
    ...commands.flatMap(({ name, flags, operands }) => [
      `"${name}:-") words="${namesOf(flags)}" ;;`,
      ...flags.flatMap(({ names, takes }) => takes ? names.map((flag) => `"${name}:${flag}") ${offer(takes)} ;;`) : []),
      ...operands.map((values, index) => `"${name}:${index}") ${offer(values)} ;;`),
    ]),
  ];
  return `# Completion for threadplan in bash. In ~/.bashrc: eval "$(threadplan completion bash)"
# Says what belongs at COMMAND:FLAG, at COMMAND:POSITION, or after a dash. It fails for a flag without a value.
_threadplan_place() {
  words="" paths=""
  case "$1" in
${places.map((line) => `    ${line}`).join("\n")}
    *) return 1 ;;
  esac
}

_threadplan() {
  local current="\${COMP_WORDS[COMP_CWORD]}" command="" flag="" position=0 index word words paths
  for ((index = 1; index < COMP_CWORD; index++)); do
    word="\${COMP_WORDS[index]}"
    # Bash splits --format=json and PATH:LINE into three words each.
    if [[ $word == = || $word == : ]]; then
      [[ -n $flag ]] || ((++index))
    elif [[ -n $flag ]]; then
      flag=""
    elif [[ $word == -* ]]; then
      if _threadplan_place "$command:$word"; then flag="$word"; fi
    elif [[ -z $command ]]; then
      command="$word"
    else
      ((++position))
    fi
  done
  COMPREPLY=()
  if ((index > COMP_CWORD)); then return 0; fi
  if [[ $current == = ]]; then current=""; fi
  if [[ -z $flag && $current == -* ]]; then flag=-; fi
  _threadplan_place "$command:\${flag:-$position}" || return 0
  if [[ -n $paths ]]; then compopt -o filenames 2>/dev/null; fi
  while IFS= read -r word; do
    COMPREPLY+=("$word")
  done < <(if [[ -n $paths ]]; then compgen -A "$paths" -- "$current"; else compgen -W "$words" -- "$current"; fi)
}

complete -F _threadplan threadplan`;
}

function namesOf(flags: readonly Flag[]): string {
  return flags.flatMap(({ names }) => names).join(" ");
}

function offer(values: Values): string {
  if (typeof values === "string") return `paths=${values === "file" ? "file" : "directory"}`;
  return `words="${values.join(" ")}"`;
}
