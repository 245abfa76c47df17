// A slider that speaks in the text of its number.
import { element, latestOnly } from "./dom";
import { rounded } from "./numbers";

export interface Range {
  min: number;
  max: number;
  logarithmic?: boolean;
}

const notches = 200;

export class Slider {
  readonly node = element("input", { type: "range", max: String(notches) });

  /** While `enter` is at work, only the last position waits for its turn. */
  constructor(
    private range: Range,
    label: string,
    enter: (text: string) => Promise<void>,
  ) {
    const slide = latestOnly(enter);
    this.node.ariaLabel = `Slider: ${label}`;
    this.node.oninput = () => {
      const { min, max, logarithmic } = this.range;
      const notch = this.node.valueAsNumber;
      // A press moves the thumb before it brings the focus, and until then `show` would move it
      // back. That includes a `show` for the field that loses the focus here.
      this.node.focus({ preventScroll: true });
      this.node.valueAsNumber = notch;
      const share = notch / notches;
      slide(rounded(logarithmic ? min * (max / min) ** share : min + (max - min) * share, 3));
    };
  }

  /** A slider that is in use keeps its place and its range. */
  show(text: string, unit = "", range = this.range): void {
    this.node.ariaValueText = `${text} ${unit}`;
    if (document.activeElement === this.node) return;
    this.range = range;
    const { min, max, logarithmic } = range;
    const value = Math.max(parseFloat(text) || 0, min);
    const share = logarithmic
      ? Math.log(value / min) / Math.log(max / min)
      : (value - min) / (max - min);
    this.node.valueAsNumber = notches * share;
  }
}
