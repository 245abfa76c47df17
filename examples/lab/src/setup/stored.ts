// Links and files. A link holds a scenario file's text, so both have the file's "format" version.
import { Refusal, type Setup } from "./setup";

const mostFileBytes = 4 * 2 ** 20;
const mostLinkCharacters = 500_000;
const setupPrefix = "#scenario=";
const viewPrefix = "#view=";
const incomplete = "it is incomplete, as its end is missing; ask for the whole link, or for a file";

export function viewLink(view: string): string {
  return viewPrefix + view;
}

export const isViewLink = (hash: string) => hash.startsWith(viewPrefix);

/** Null if the setup is too large for a link. */
export function setupLink(setup: Setup): string | null {
  // Chat and mail programs take these for the end of an address.
  const escape = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  const text = encodeURIComponent(JSON.stringify(setup)).replace(/[!'()*]/g, escape);
  return setupPrefix.length + text.length <= mostLinkCharacters ? setupPrefix + text : null;
}

export function readLink(hash: string): { view?: string; text?: string } {
  if (hash.length > mostLinkCharacters) {
    throw new Refusal(`it is longer than ${mostLinkCharacters.toLocaleString("en")} characters`);
  }
  if (hash.length <= 1) return {};
  if (setupPrefix.startsWith(hash) || viewPrefix.startsWith(hash)) throw new Refusal(incomplete);
  if (isViewLink(hash)) return { view: hash.slice(viewPrefix.length) };
  if (!hash.startsWith(setupPrefix)) {
    throw new Refusal(`it must go on with ${setupPrefix} or ${viewPrefix}`);
  }
  let text;
  try {
    text = decodeURIComponent(hash.slice(setupPrefix.length));
  } catch {
    throw new Refusal(/(%7D|\})$/i.test(hash) ? "it is garbled" : incomplete);
  }
  if (isLeftOpen(text)) throw new Refusal(incomplete);
  return { text };
}

/** Whether JSON ends inside an object. */
function isLeftOpen(text: string): boolean {
  const bare = text.replace(/\\./g, "").replace(/"[^"]*("|$)/g, "");
  return bare.split("{").length > bare.split("}").length;
}

/** One key to a line, in the order of the documentation. */
export function fileText(setup: Setup): string {
  const { format, model, equations, parameters, initial, lab, ...settings } = setup;
  const lines = Object.entries({ format, model, equations, parameters, initial, ...settings, lab })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`);
  return `{\n${lines.join(",\n")}\n}\n`;
}

export async function readFile(file: File): Promise<string> {
  if (file.size > mostFileBytes) {
    throw new Refusal(`it is larger than ${mostFileBytes / 2 ** 20} MiB`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("it is not text in UTF-8 or UTF-16");
  }
}

/** By the byte order mark. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/** Rather than a scenario. As on the command line, the text decides if the name does not. */
export function holdsEquations(name: string, text: string): boolean {
  if (/\.(eqs|json)$/i.test(name)) return /\.eqs$/i.test(name);
  return /^[^{]*[=#]/.test(text);
}
