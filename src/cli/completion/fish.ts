import type { Flag, Grammar, Usage, Values } from "./grammar.ts";

export function fishScript({ flags, commands }: Grammar): string {
  const valued = commands.flatMap(({ name, flags }) =>
    flags.flatMap(({ names, takes }) => takes ? names.map((flag) => `${name}:${flag}`) : [])
  );
  const lines = [
    ...flags.map((flag) => `-n '__threadplan_at :0' ${flagSpec(flag)}`),
    ...commands.map(({ name, description }) => `-n '__threadplan_at :0' -a ${name} -d ${quoted(description)}`),
    ...commands.flatMap(commandSpecs),
  ];
  return `# Completion for threadplan in fish. Save it as ~/.config/fish/completions/threadplan.fish
# Whether the cursor is at COMMAND:POSITION. Flags and their values take no position.
function __threadplan_at --argument-names pattern
    set -l valued ${valued.join(" ")}
    set -l name ""
    set -l position 0
    set -l is_value false
    for word in (commandline -opc)[2..]
        if $is_value
            set is_value false
        else if string match -q -- '-*' $word
            contains -- "$name:$word" $valued; and set is_value true
        else if test -z "$name"
            set name $word
        else
            set position (math $position + 1)
        end
    end
    $is_value; and set position value
    string match -q -- $pattern "$name:$position"
end

complete -c threadplan -f
${lines.map((line) => `complete -c threadplan ${line}`).join("\n")}`;
}

function commandSpecs({ name, flags, operands }: Usage): string[] {
  return [
    ...flags.map((flag) => `-n '__threadplan_at "${name}:*"' ${flagSpec(flag)}`),
    ...operands.map((values, index) => `-n '__threadplan_at ${name}:${index}' ${offer(values)}`),
  ];
}

function flagSpec({ names, description, takes }: Flag): string {
  const spellings = names.map((name) => name.startsWith("--") ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`);
  return [...spellings, ...takes ? ["-r", offer(takes)] : [], "-d", quoted(description)].join(" ");
}

function offer(values: Values): string {
  if (typeof values === "string") return values === "file" ? "-F" : "-f -a '(__fish_complete_directories)'";
  return values.length > 0 ? `-f -a ${quoted(values.join(" "))}` : "-f";
}

function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}
