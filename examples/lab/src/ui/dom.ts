// Builds elements. Strings become text nodes, so nothing here can be read as markup.

type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
  Omit<HTMLElementTagNameMap[Tag], "style">
>;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Properties<Tag> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function box(className: string, ...children: (Node | string)[]): HTMLDivElement {
  return element("div", { className }, ...children);
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return element("button", { type: "button", onclick }, label);
}

export function options(choices: [value: string, label: string][]): HTMLOptionElement[] {
  return choices.map(([value, label]) => element("option", { value }, label));
}

/** Leaves equal text alone, so that a screen reader does not announce it again. */
export function setText(node: HTMLElement, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Runs one call at a time. Of those that come meanwhile, only the last is run. */
export function latestOnly<Input>(work: (input: Input) => Promise<void>): (input: Input) => void {
  let next: [Input] | undefined;
  let isBusy = false;
  return async (input) => {
    next = [input];
    if (isBusy) return;
    isBusy = true;
    try {
      while (next) {
        const [taken] = next;
        next = undefined;
        await work(taken);
      }
    } finally {
      isBusy = false;
    }
  };
}
