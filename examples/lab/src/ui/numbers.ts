// Numbers as text.

export const radiansPerDegree = Math.PI / 180;

export const clamp = (value: number, least: number, most: number) =>
  Math.min(Math.max(value, least), most);

/** To this many digits, without trailing zeros. */
export function rounded(value: number, digits = 4): string {
  const near = Number(value.toPrecision(digits));
  const isPlain = near === 0 || (Math.abs(near) >= 1e-3 && Math.abs(near) < 1e6);
  return isPlain ? String(near) : near.toExponential().replace("e+", "e");
}

/** Enough for what anyone types, and too few to show the rounding of degrees. */
export const editable = (value: number) => rounded(value, 13);

/** For a reading that changes, so that its width stays. */
export function reading(value: number | null | undefined, unit = "", digits = 4): string {
  if (typeof value !== "number" || !Number.isFinite(value)) return "–";
  const isPlain = value === 0 || (Math.abs(value) >= 1e-2 && Math.abs(value) < 10 ** digits - 1);
  const text = isPlain ? value.toPrecision(digits) : value.toExponential(digits - 1);
  return `${text.replace("e+", "e")}${/^(°|×|)$/.test(unit) ? "" : " "}${unit}`;
}

export const count = (value: number) => Math.round(value).toLocaleString("en");

/** The least of 1, 2 and 5 times a power of ten that reaches a positive value. */
export function roundUp(value: number): number {
  const exponent = Math.floor(Math.log10(value));
  const candidates = [1, 2, 5, 10].map((factor) => Number(`${factor}e${exponent}`));
  return candidates.find((candidate) => candidate >= value) ?? value;
}

/** Round values between the two, about `wanted` of them. */
export function ticks(low: number, high: number, wanted: number): number[] {
  const step = roundUp((0.8 * (high - low)) / Math.max(wanted, 1));
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return length > 0 && length < 100 ? Array.from({ length }, (_, i) => (first + i) * step) : [];
}

/** Cells are numbers, or names, which hold no comma or quote. What is not finite is left empty. */
export function csvText(header: string[], rows: (number | string)[][]): string {
  const cell = (value: number | string) =>
    typeof value === "string" || Number.isFinite(value) ? value : "";
  return [header, ...rows].map((row) => `${row.map(cell).join(",")}\n`).join("");
}
