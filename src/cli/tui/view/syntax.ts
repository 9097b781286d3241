// Syntax colours. The library is large, so this module is loaded only when the screen opens with colours on.
import { common, createLowlight } from "lowlight";
import type { Line, Style } from "./line.ts";

const LONGEST_LINE = 500;
/** Red and green are kept for changes. */
const STYLES: Readonly<Record<string, Style>> = {
  "hljs-comment": "dim",
  "hljs-keyword": "magenta",
  "hljs-literal": "magenta",
  "hljs-string": "yellow",
  "hljs-regexp": "yellow",
  "hljs-number": "cyan",
  "hljs-built_in": "cyan",
  "hljs-type": "cyan",
  "hljs-attr": "cyan",
  "hljs-variable": "cyan",
  "hljs-title": "blue",
  "hljs-name": "blue",
  "hljs-section": "blue",
};

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** Colours one line by itself, so the cost does not grow with the file. A string of several lines is not seen as one. */
export function highlight(path: string, text: string): Line {
  const language = path.split(/[./]/).at(-1)!.toLowerCase();
  if (text.length > LONGEST_LINE || !lowlight.registered(language)) return [[text]];
  return lowlight.highlight(language, text).children.flatMap((node) => spansOf(node));
}

function spansOf(node: Node, inherited?: Style): Line {
  if (node.type === "text") return [inherited ? [node.value, inherited] : [node.value]];
  if (node.type !== "element") return [];
  const style = STYLES[String(node.properties.className).split(",")[0]!] ?? inherited;
  return node.children.flatMap((child) => spansOf(child, style));
}
