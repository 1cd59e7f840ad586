import { Code2, Play, Redo2, Square, Undo2, Workflow } from "lucide-react";
import { useStudio } from "../state/context";
import type { Snapshot } from "../state/document";
import { MAIN } from "../state/flow";
import type { RunState } from "../state/useRun";
import { count } from "../text";
import { Brand, IconButton } from "../widgets/parts";

export type View = "flow" | "text";

interface Props {
  snapshot: Snapshot;
  view: View;
  onView: (view: View) => void;
  run: RunState;
  actions: Record<"save" | "cancel" | "undo" | "redo", () => void> & { run: (id: string) => void };
}

function RunStatus({ run: { status, seconds, setAside, latest } }: { run: RunState }) {
  if (status === "none") return null;
  if (status === "running")
    return (
      <span className="status" role="status">
        {latest?.task ?? "Running"}
        <progress
          max={latest?.expectedBytes || undefined}
          value={latest?.expectedBytes ? latest.readBytes : undefined}
        />
      </span>
    );
  const done = setAside ? `Done; ${count(setAside, "row")} set aside` : `Done in ${seconds.toFixed(2)} s`;
  return (
    <span
      role="status"
      className={`status ${status === "failed" ? "error" : status === "done" && !setAside ? "good" : "warning"}`}
    >
      {{ done, failed: "Failed", cancelled: "Cancelled" }[status]}
    </span>
  );
}

export function Toolbar({ snapshot: { isDirty, canUndo, canRedo }, view, onView, run, actions }: Props) {
  const { catalog, outline, source } = useStudio();
  const whyNoFlow = outline.hasDirectives
    ? "A script with #if opens as text only"
    : outline.isParsed
      ? undefined
      : "The text has a syntax error";
  return (
    <header className="toolbar">
      <Brand project={catalog.project}>
        <span className="muted">/</span>
        <span className="path">{source.path}</span>
        {isDirty && <span className="dirty" title="Unsaved changes" />}
      </Brand>
      <div className="switch">
        <button
          aria-pressed={view === "flow"}
          disabled={whyNoFlow !== undefined}
          title={whyNoFlow}
          onClick={() => onView("flow")}
        >
          <Workflow /> Flow
        </button>
        <button aria-pressed={view === "text"} onClick={() => onView("text")}>
          <Code2 /> Text
        </button>
      </div>
      <div className="actions">
        <RunStatus run={run} />
        <IconButton icon={Undo2} label="Undo" keys="Ctrl+Z" disabled={!canUndo} onClick={actions.undo} />
        <IconButton icon={Redo2} label="Redo" keys="Ctrl+Shift+Z" disabled={!canRedo} onClick={actions.redo} />
        <button title="Ctrl+S" onClick={actions.save}>
          Save
        </button>
        {run.status === "running" ? (
          <button className="danger" onClick={actions.cancel}>
            <Square /> Cancel
          </button>
        ) : (
          <button
            className="primary"
            title="Save, and run the task list Main (Ctrl+Enter)"
            onClick={() => actions.run(MAIN)}
          >
            <Play /> Run
          </button>
        )}
      </div>
    </header>
  );
}
