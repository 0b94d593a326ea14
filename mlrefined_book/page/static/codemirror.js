// CodeMirror, set up for Python. page.css holds its colours.
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  HighlightStyle,
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.operator], color: "var(--py-keyword)" },
  { tag: tags.derefOperator, color: "inherit" },
  { tag: tags.string, color: "var(--py-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--py-number)" },
  { tag: tags.comment, color: "var(--py-comment)" },
  { tag: tags.function(tags.definition(tags.variableName)), color: "var(--py-defined)" },
]);

// Tab indents only once the reader has typed or clicked, so tabbing down the page is never caught.
const UNTIL_ANOTHER_KEY = 3_600_000; // milliseconds
const letTabThrough = (_, view) => void view.setTabFocusMode(UNTIL_ANOTHER_KEY);
const tabs = [
  keymap.of([{ key: "Tab", run: indentMore, shift: indentLess }]),
  EditorView.domEventObservers({
    focus: letTabThrough,
    keyup: (event, view) => event.key === "Escape" && letTabThrough(event, view),
    click: (_, view) => view.setTabFocusMode(false),
  }),
];

/** An editor that calls `onEdit` after each change to its text. */
export function newView(doc, selection, attributes, onEdit) {
  return new EditorView({
    doc,
    selection,
    extensions: [
      python(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(colours),
      lineNumbers(),
      history(),
      tabs,
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ ...attributes, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ],
  });
}
