import { useEffect, useRef } from "react";

/** Keys are spelt "a", "Mod+s" or "Mod+Shift+z". Those in `everywhere` also work while typing in a field. */
export function useShortcuts(everywhere: Record<string, () => void>, outsideFields: Record<string, () => void>): void {
  const latest = useRef({ everywhere, outsideFields });
  latest.current = { everywhere, outsideFields };

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.altKey || !event.key || document.querySelector("dialog[open]")) return;
      const name = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      const key = (event.ctrlKey || event.metaKey ? "Mod+" : "") + (event.shiftKey ? "Shift+" : "") + name;
      const isTyping =
        event.target instanceof Element &&
        event.target.closest("input:not([type=checkbox]), textarea, select, .cm-editor");
      const action = latest.current.everywhere[key] ?? (isTyping ? undefined : latest.current.outsideFields[key]);
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    }
    window.addEventListener("keydown", onKeyDown, true);
    return () => window.removeEventListener("keydown", onKeyDown, true);
  }, []);
}
