import { Buffer } from "node:buffer";

/** The characters from byte 0x80 on. Where a table ends, the rest is Latin-1. */
const UPPER_HALF = {
  cp437: "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐" +
    "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0",
  cp1252: "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ",
};

export type CodePage = keyof typeof UPPER_HALF;

/** What `text` becomes when its UTF-8 bytes are read in a legacy code page. */
export function garble(text: string, codePage: CodePage): string {
  return Array.from(Buffer.from(text), (byte) => UPPER_HALF[codePage][byte - 0x80] ?? String.fromCharCode(byte)).join(
    "",
  );
}
