// The editor of typed equations, by CodeMirror. Like the form, it shows the store's state.
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import type { Place } from "../setup/setup";
import type { Entry, SetupStore } from "../setup/store";
import { box, button, download, element, setText } from "./dom";
import { highlighting } from "./highlighting";

/** After the last key, until the text is tried. In milliseconds. */
const pause = 350;

const example = "# For example\nk = 2\nx' = -k*x\nx(0) = 1";

/** Marks a change that is not the user's. */
const fromStore = Annotation.define<boolean>();

/** The word or the character at a place. At the end of a line it is empty. */
function spanAt(text: Text, place: Place): { from: number; to: number } {
  const line = text.line(Math.min(place.line, text.lines));
  // Columns count characters, and CodeMirror counts the units of UTF-16.
  const before = [...line.text].slice(0, place.column - 1).join("");
  const [word] = /^[\p{L}\p{N}_]+|^./u.exec(line.text.slice(before.length)) ?? [""];
  const from = line.from + before.length;
  return { from, to: from + word.length };
}

export class Editor {
  /** That of its field. */
  readonly key = "equations";
  readonly node: HTMLElement;
  private readonly view: EditorView;
  private readonly fault = element("p", {
    id: "editor-fault",
    className: "fault",
    ariaLive: "polite",
  });
  private readonly note = element("p", { className: "overrides" });
  /** As the store has it, whose line endings may differ from the editor's. */
  private shown = "";
  private marked?: Entry;
  private timer?: number;

  constructor(private readonly store: SetupStore) {
    this.view = new EditorView({
      extensions: [
        lineNumbers(),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder(example),
        highlighting,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({
          "aria-label": "Equations",
          "aria-describedby": this.fault.id,
          autocapitalize: "off",
          autocorrect: "off",
          spellcheck: "false",
        }),
        EditorView.updateListener.of((update) => this.onUpdate(update)),
      ],
    });
    const tools = box(
      "tools",
      button("Clear", () => this.clear()),
      button("Save as .eqs", () => this.save()),
    );
    this.node = box("editor", this.view.dom, this.fault, this.note, tools);
  }

  render(): void {
    const field = this.store.fields.find(({ key }) => key === this.key);
    this.node.hidden = !field;
    if (!field) return;
    const entry = this.store.entry(this.key);
    const text = entry?.text ?? field.text;
    if (text !== this.shown) this.replace(text);
    // The last verdict stays until there is a new one, so that it does not flicker.
    if (!entry || entry.fault !== undefined) this.mark(entry);

    const overrides = this.store.fields.filter(({ isOverride }) => isOverride);
    const names = overrides.map((one) => `${one.label} = ${one.text}`).join(", ");
    setText(this.note, names && `The form overrides the text: ${names}`);
  }

  /** Puts the cursor on the mistake. */
  reveal(): void {
    const place = this.marked?.place;
    const anchor = place ? spanAt(this.view.state.doc, place).from : 0;
    this.node.scrollIntoView({ block: "nearest" });
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }

  private clear(): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length } });
    this.view.focus();
  }

  private save(): void {
    // Some phones add .txt to the name of a plain text.
    download("equations.eqs", "application/octet-stream", this.shown);
  }

  private onUpdate({ docChanged, transactions, state }: ViewUpdate): void {
    if (!docChanged || transactions.some((change) => change.annotation(fromStore))) return;
    this.shown = state.doc.toString();
    this.store.type(this.key, this.shown);
    clearTimeout(this.timer);
    // Only this text, since by then the user may be halfway through a value in the form.
    this.timer = window.setTimeout(() => this.store.commit("drag", this.key), pause);
  }

  /** The editor's own undo can bring the old text back. */
  private replace(text: string): void {
    this.shown = text;
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: 0 },
      annotations: [fromStore.of(true), isolateHistory.of("full")],
    });
    this.view.scrollDOM.scrollTop = 0;
  }

  private mark(refused?: Entry): void {
    const message = refused?.fault ?? "";
    if (refused === this.marked && message === this.fault.textContent) return;
    this.marked = refused;
    setText(this.fault, message);
    this.view.contentDOM.ariaInvalid = String(message !== "");
    const { state } = this.view;
    const marks: Diagnostic[] = refused?.place
      ? [{ ...spanAt(state.doc, refused.place), severity: "error", message }]
      : [];
    this.view.dispatch(setDiagnostics(state, marks));
  }
}
