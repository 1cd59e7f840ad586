// The two uses of CodeMirror: a formula, and the whole script. Colouring is by the look of a token and decides nothing.
import { acceptCompletion, autocompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { Info } from "lucide-react";
import { type RefObject, useEffect, useRef, useState } from "react";
import type { FormulaFunction, Message, Outline } from "../api";

export interface Place {
  line: number;
  column: number;
}

const looks = (rules: [RegExp, string | null][]) =>
  StreamLanguage.define({
    token(stream) {
      for (const [pattern, style] of rules) if (stream.match(pattern)) return style;
      stream.next();
      return null;
    },
  });

const QUOTED: [RegExp, string] = [/^"(\\.|[^"\\])*"?/, "string"];
const NUMBER: [RegExp, string] = [/^\d+(\.\d*)?/, "number"];
const FORMULA = looks([
  QUOTED,
  NUMBER,
  [/^\$\(\w*\)/, "atom"],
  [/^\[[^\]]*\]?/, "propertyName"],
  [/^\w+(?=\s*\()/, "keyword"],
  [/^\w+/, "propertyName"],
]);
const SCRIPT = looks([
  [/^(\/\/.*|\/\*.*?(\*\/|$))/, "comment"],
  QUOTED,
  NUMBER,
  [/^`(\\.|[^`\\])*`?/, "atom"],
  [/^'\w*'/, "keyword"],
  [/^\w+(?=\s*=)/, "propertyName"],
  [/^(object|version|charset|#\w+)\b/, "keyword"],
  [/^\w+/, null],
]);

const COMMON: Extension = [
  history(),
  bracketMatching(),
  keymap.of([...defaultKeymap, ...historyKeymap]),
  syntaxHighlighting(
    HighlightStyle.define(
      (["string", "number", "atom", "keyword", "propertyName", "comment"] as const).map((name) => ({
        tag: tags[name],
        class: `token-${name}`,
      })),
    ),
  ),
];

const fromScript = Annotation.define<boolean>();

/** While it has the focus the editor is ahead of `text`, and is left alone. `extensions` is read once. */
function useEditor(
  text: string,
  onChange: (text: string) => void,
  extensions: () => Extension,
): [RefObject<HTMLDivElement>, EditorView | undefined] {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const latest = useRef({ text, onChange, extensions });
  latest.current = { text, onChange, extensions };

  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      if (docChanged && !transactions.some((each) => each.annotation(fromScript)))
        latest.current.onChange(state.sliceDoc());
    });
    const created = new EditorView({
      doc: latest.current.text,
      parent: parent.current ?? undefined,
      extensions: [latest.current.extensions(), COMMON, listener],
    });
    setView(created);
    return () => created.destroy();
  }, []);

  useEffect(() => {
    if (!view || view.hasFocus || view.state.sliceDoc() === text) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: fromScript.of(true) });
  }, [view, text]);

  return [parent, view];
}

/** Marks the word at an offset, or the character before it at the end. */
function mark(doc: Text, offset: number, { level, message }: Message): Diagnostic {
  const from = Math.max(Math.min(offset, doc.length - 1), 0);
  const word = /^(\w+|\[[^\]]*\]|"[^"\n]*"|.)?/.exec(doc.sliceString(from, from + 200))?.[0] ?? "";
  return { from, to: from + word.length, severity: level, message };
}

function offsetOf(doc: Text, { line, column }: Place): number {
  const { from, to } = doc.line(Math.min(line, doc.lines));
  return Math.min(from + column - 1, to);
}

export interface Vocabulary {
  columns: string[];
  functions: FormulaFunction[];
  spell: (column: string) => string;
}

function complete(context: CompletionContext, { columns, functions, spell }: Vocabulary) {
  const word = context.matchBefore(/\[[^\]]*|[\p{L}_][\p{L}\d_]*/u);
  const isQuoted = context.state.sliceDoc(0, context.pos).split('"').length % 2 === 0;
  if (isQuoted || (!word && !context.explicit)) return null;
  const opening = word?.text.startsWith("[") ? "[" : "";
  const options: Completion[] = [
    ...columns.map((name) => ({
      label: opening + name,
      displayLabel: opening ? name : undefined,
      apply: spell(name),
      type: "property",
      detail: "column",
      boost: 9,
    })),
    ...functions.map(({ name, usage, help }) => ({
      label: name,
      apply: `${name}(`,
      type: "function",
      detail: usage?.slice(usage.indexOf("(")),
      info: help ?? undefined,
    })),
  ];
  return { from: word?.from ?? context.pos, options };
}

export function FormulaEditor({
  label,
  value,
  vocabulary,
  problems,
  onChange,
}: {
  label: string;
  value: string;
  vocabulary: Vocabulary;
  problems: Message[];
  onChange: (text: string) => void;
}) {
  const known = useRef(vocabulary);
  known.current = vocabulary;
  const [parent, view] = useEditor(value, onChange, () => [
    FORMULA,
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label }),
    placeholder("Type a column or a function"),
    tooltips({ parent: document.body }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
    autocompletion({ icons: false, override: [(context) => complete(context, known.current)] }),
  ]);

  const signature = JSON.stringify(problems);
  useEffect(() => {
    if (!view) return;
    const { doc } = view.state;
    const diagnostics = (JSON.parse(signature) as Message[]).map((problem) => {
      const position = /at position (\d+)/.exec(problem.message)?.[1];
      if (position) return mark(doc, Number(position) - 1, problem);
      return { ...mark(doc, doc.length, problem), ...(!problem.message.includes("at the end of") && { from: 0 }) };
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, signature]);

  return <div className="formula" ref={parent} />;
}

/** CodeMirror would make all line ends alike; told of just one kind, it keeps the others as characters. */
function lineSeparator(text: string): string {
  return text.includes("\r\n") && !/(^|[^\r])\n/.test(text)
    ? "\r\n"
    : text.includes("\r") && !text.includes("\n")
      ? "\r"
      : "\n";
}

/** `problems` is null while they are out of date. */
export function ScriptEditor({
  outline,
  problems,
  place,
  onChange,
}: {
  outline: Outline;
  problems: Message[] | null;
  place?: Place;
  onChange: (text: string) => void;
}) {
  const [parent, view] = useEditor(outline.text, onChange, () => [
    SCRIPT,
    EditorState.lineSeparator.of(lineSeparator(outline.text)),
    EditorView.clipboardInputFilter.of((text, state) => text.replace(/\r\n?|\n/g, state.lineBreak)),
    EditorView.contentAttributes.of({ "aria-label": "Script" }),
    lineNumbers(),
    lintGutter(),
    highlightActiveLine(),
    keymap.of([...searchKeymap, indentWithTab]),
  ]);

  useEffect(() => {
    if (!view || !problems) return;
    const { doc } = view.state;
    const diagnostics = problems.flatMap((problem) =>
      problem.line ? [mark(doc, offsetOf(doc, { line: problem.line, column: problem.column ?? 1 }), problem)] : [],
    );
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, problems]);

  useEffect(() => {
    if (!view || !place) return;
    view.dispatch({ selection: { anchor: offsetOf(view.state.doc, place) }, scrollIntoView: true });
    view.focus();
  }, [view, place]);

  return (
    <div className="script">
      {outline.hasDirectives && (
        <p className="banner">
          <Info /> This script has #if sections, so it opens as text only.
        </p>
      )}
      <div ref={parent} />
    </div>
  );
}
