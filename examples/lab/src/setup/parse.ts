// Numbers, lists and matrices as people type them. A comma may mark decimals or part two numbers;
// where it could do either, the text is refused.
import { Refusal } from "./setup";

/** With the dashes that stand for a minus in typeset text. */
const tidied = (text: string) => text.trim().replace(/[−–‐‑]/g, "-");

const separators = "use a point for decimals, and a comma and a blank between numbers";

export function parseNumber(text: string): number {
  const typed = tidied(text);
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    throw new Refusal(
      `this could be ${typed.replace(",", "")} or ${typed.replace(",", ".")}; write one of those`,
    );
  }
  const plain = typed.replace(",", ".");
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(plain)) {
    const hasMarks = /\d[, ']+\d/.test(typed);
    throw new Refusal(hasMarks ? "give one number, with no marks for thousands" : "give a number");
  }
  if (!Number.isFinite(Number(plain))) throw new Refusal("this number is too large");
  return Number(plain);
}

/** Semicolons part the rows. */
function parseRows(text: string): number[][] {
  const rows = tidied(text)
    .replace(/[,;]$/, "")
    .split(";")
    .map((row) => row.trim());
  // In "1,2,3", "0.5,1" and "1,-2" a comma cannot mark decimals. In "0,5, 0,3" one does.
  const commasPart =
    !rows.some((row) => /\s/.test(row)) && rows.some((row) => /\.|,[+-]|,.*,/.test(row));
  const separator = commasPart ? "," : /\s*,\s+|,(?=[+-])|\s+/;
  return rows.map((row) =>
    row.split(separator).map((cell) => {
      // These are pieces of a number, as in "1 000" and "1 ,5", or several numbers.
      if (/^0\d|^,|[.,].*,|,.*\./.test(cell)) throw new Refusal(separators);
      return parseNumber(cell);
    }),
  );
}

/** One number stands for all. */
export function parseList(text: string, count: number): number[] {
  if (count === 1) return [parseNumber(text)];
  const numbers = parseRows(text).flat();
  if (numbers.length === 1 && count === 2 && /,\d/.test(text)) {
    throw new Refusal(`this could be one number or two; ${separators}`);
  }
  if (numbers.length === 1) return Array(count).fill(numbers[0]);
  if (numbers.length === count) return numbers;
  throw new Refusal(`give ${count} numbers with a comma and a blank between them, or one for all`);
}

/** One number stands for that multiple of the identity. */
export function parseMatrix(text: string, count: number): number | number[][] {
  const rows = parseRows(text);
  if (rows.length === 1 && rows[0].length === 1) return rows[0][0];
  if (rows.length === count && rows.every((row) => row.length === count)) return rows;
  throw new Refusal(
    `give ${count} rows of ${count} numbers, with a comma and a blank between numbers and a ` +
      "semicolon between rows",
  );
}
