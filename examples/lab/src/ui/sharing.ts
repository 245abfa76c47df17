// The buttons that take a setup or its results out of the page, and bring a setup in.
import { shortLabel, type Field } from "../setup/fields";
import type { Setup } from "../setup/setup";
import { fileText, holdsEquations, readFile, setupLink } from "../setup/stored";
import { box, button, download, element, setText } from "./dom";

export const leftOutWords = "The refused entry is left out";

export interface Sharer {
  setup(): Setup;
  refused(): Field[];
  csv(): Promise<string>;
  open(text: string): Promise<void>;
  openEquations(text: string): Promise<void>;
  /** Tells the user if the work fails. */
  attempt(what: string, work: () => Promise<void>): Promise<void>;
}

export interface SharingPanel {
  node: HTMLElement;
  /** The link and the note were of another setup. */
  forget(): void;
  /** Stops naming entries that are no longer refused. */
  render(): void;
}

export function sharingPanel(sharer: Sharer): SharingPanel {
  const note = element("p", { className: "note", ariaLive: "polite" });
  const address = element("input", { readOnly: true, hidden: true, ariaLabel: "Link" });

  const warning = element("span", { className: "fault" });
  let leftOut: Field[] = [];

  const render = () => {
    leftOut = sharer.refused().filter(({ key }) => leftOut.some((field) => field.key === key));
    const names = leftOut.map(shortLabel).join(", ");
    setText(warning, names && `${leftOutWords}: ${names}. `);
  };

  const tell = (text: string) => {
    leftOut = sharer.refused();
    render();
    note.replaceChildren(warning, text);
  };

  const copyLink = async () => {
    const hash = setupLink(sharer.setup());
    if (!hash) throw new Error("this setup is too large for one; save it as a file");
    address.value = new URL(hash, location.href).href;
    address.hidden = false;
    address.select();
    try {
      await navigator.clipboard.writeText(address.value);
      tell("The link is copied.");
    } catch {
      // A page served over plain HTTP has no clipboard.
      tell("Copy the link from the field above.");
    }
  };

  const save = () => {
    const name = `${sharer.setup().model}.json`;
    download(name, "application/json", fileText(sharer.setup()));
    tell(`The same run in a terminal: odestep run ${name}`);
  };

  const exportCsv = async () => {
    const name = `${sharer.setup().model}.csv`;
    note.textContent = "Working out the table…";
    try {
      download(name, "text/csv", await sharer.csv());
      tell(`${name} holds what has been run so far.`);
    } catch (error) {
      note.textContent = "No table was written.";
      throw error;
    }
  };

  // It takes any file, since a phone may not offer one whose type it does not know.
  const picker = element("input", { type: "file", hidden: true });
  picker.onchange = () => {
    const file = picker.files?.[0];
    if (!file) return;
    void sharer.attempt(`The file ${file.name} cannot be opened`, async () => {
      const text = await readFile(file).finally(() => (picker.value = ""));
      await (holdsEquations(file.name, text) ? sharer.openEquations(text) : sharer.open(text));
    });
  };

  const node = box(
    "sharing",
    box(
      "buttons",
      button("Copy link", () => sharer.attempt("No link can be made", copyLink)),
      button("Export CSV", () => sharer.attempt("The table cannot be made", exportCsv)),
      button("Save scenario", save),
      button("Open scenario", () => picker.click()),
    ),
    picker,
    address,
    note,
  );
  const forget = () => {
    note.textContent = "";
    address.hidden = true;
  };
  return { node, forget, render };
}
