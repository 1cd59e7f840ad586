import { type InputHTMLAttributes, type KeyboardEvent, useEffect, useState } from "react";

interface Props extends Omit<InputHTMLAttributes<HTMLInputElement & HTMLTextAreaElement>, "value"> {
  value: string;
  onCommit: (text: string) => void;
  isMultiline?: boolean;
}

const REFUSAL_MS = 1000;

/** Hands over its text on Enter or when left, never sooner: a preview must not log in to half a server's name. */
export function TextField({ value, onCommit, isMultiline, ...rest }: Props) {
  const [draft, setDraft] = useState<{ text: string; isSent: boolean } | null>(null);

  // A sent text stays in view until the script has it, or has evidently refused it.
  useEffect(() => setDraft((old) => (old?.isSent ? null : old)), [value]);
  useEffect(() => {
    const timer = draft?.isSent ? setTimeout(() => setDraft(null), REFUSAL_MS) : undefined;
    return () => clearTimeout(timer);
  }, [draft]);

  function commit() {
    if (!draft || draft.isSent) return;
    setDraft({ ...draft, isSent: true });
    if (draft.text !== value) onCommit(draft.text);
  }

  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "Enter" && !isTall) commit();
    if (key === "Escape") setDraft(null);
  }

  const isTall = isMultiline || value.includes("\n");
  const Tag = isTall ? "textarea" : "input";
  return (
    <Tag
      spellCheck={false}
      autoComplete="off"
      {...rest}
      value={draft?.text ?? value}
      onChange={({ target }) => setDraft({ text: target.value, isSent: false })}
      onBlur={commit}
      onKeyDown={onKeyDown}
    />
  );
}
