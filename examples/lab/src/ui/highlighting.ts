// Colours the comments, keywords and numbers of equations. Only the library parses them.
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const comment = /(?<comment>#.*)/u;
const keyword = /(?<keyword>^\s*(?:when|lagrangian|force|constraint|contact)\b(?=[^#]*:))/u;
const number = /(?<number>(?<![\p{L}\p{N}_])(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)/u;

const decorator = new MatchDecorator({
  regexp: new RegExp([comment, keyword, number].map(({ source }) => source).join("|"), "gu"),
  decoration({ groups = {} }) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    return Decoration.mark({ class: `code-${kind}` });
  },
});

export const highlighting = ViewPlugin.define(
  (view) => ({
    marks: decorator.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = decorator.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);
