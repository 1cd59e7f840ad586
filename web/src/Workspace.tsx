// One open script: its state, and the panes around it.
import { type CSSProperties, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { call, type Catalog, type Message, type ObjectType, type Values } from "./api";
import { Canvas } from "./panes/Canvas";
import { Contents } from "./panes/Contents";
import { Drawer, type Tab } from "./panes/Drawer";
import { Files } from "./panes/Files";
import { Inspector } from "./panes/Inspector";
import { Palette } from "./panes/Palette";
import { usePreview } from "./panes/PreviewPane";
import { Toolbar, type View } from "./panes/Toolbar";
import { concerns, type Studio, StudioContext } from "./state/context";
import type { Document } from "./state/document";
import * as flow from "./state/flow";
import { useAnswer } from "./state/useAnswer";
import { useRun } from "./state/useRun";
import { useShortcuts } from "./state/useShortcuts";
import { nameOf, relativeTo } from "./text";
import { Dialog } from "./widgets/Dialog";
import { type Place, ScriptEditor } from "./widgets/editors";
import { Splitter } from "./widgets/parts";

interface Props {
  catalog: Catalog;
  document: Document;
  onOpen: (path: string) => void;
  onCreate: () => void;
  report: (error: unknown) => void;
}

const CHECK_DELAY_MS = 150;

function distinct(messages: Message[]): Message[] {
  return [
    ...new Map(
      messages.map((each) => [JSON.stringify([each.message, each.line, each.id ?? each.object]), each]),
    ).values(),
  ];
}

/** A field hands over its text when it loses the focus. */
function flushField(): void {
  const field = window.document.activeElement;
  if (!(field instanceof HTMLElement)) return;
  field.blur();
  field.focus();
}

function useLeaveWarning(isNeeded: boolean): void {
  useEffect(() => {
    const warn = (event: BeforeUnloadEvent) => isNeeded && event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [isNeeded]);
}

export function Workspace({ catalog, document, onOpen, onCreate, report }: Props) {
  const snapshot = useSyncExternalStore(document.subscribe, document.read);
  const { outline } = snapshot;
  const hasFlow = outline.isParsed && !outline.hasDirectives;
  const [wantedView, setView] = useState<View>(hasFlow ? "flow" : "text");
  const [tab, setTab] = useState<Tab>("Preview");
  const [taskId, setTaskId] = useState<string>();
  const [selectedId, setSelectedId] = useState<string>();
  const [place, setPlace] = useState<Place>();
  const [trials, setTrials] = useState<Record<string, string>>({});
  const [permitted, setPermitted] = useState<string>();
  const [conflict, setConflict] = useState<string | null>(null);
  const [isAdding, setAdding] = useState(false);
  const [drawerHeight, setDrawerHeight] = useState(Math.round(window.innerHeight * 0.4));
  const [inspectorWidth, setInspectorWidth] = useState(370);
  const [run, startRun] = useRun();

  const view = hasFlow ? wantedView : "text";
  const isRunning = run.status === "running";
  const task = flow.find(outline, taskId) ?? flow.ofKind(outline, "TASK")[0];
  const selected = view === "flow" ? flow.find(outline, selectedId) : undefined;
  const graph = useMemo(() => flow.flowOf(outline, task), [outline, task]);
  const declared = flow.parameterNames(outline);
  const parameters = Object.fromEntries(Object.entries(trials).filter(([name]) => declared.includes(name) || !hasFlow));
  const source = { ...document.source(), parameters };
  const epoch = JSON.stringify([parameters, run.seconds]);
  /* Permission is for the queries as they stood, so that one being written is not sent piece by piece. */
  const queries = JSON.stringify([
    parameters,
    flow.ofKind(outline, "PARM"),
    flow.queriesBehind(catalog, outline, selected),
  ]);
  const allowsQueries = permitted === queries;

  const ids = graph.objects.map(({ id }) => id);
  const check = useAnswer(
    "check",
    { ...source, task: task?.id, objects: ids },
    epoch + task?.id + outline.text,
    CHECK_DELAY_MS,
  );
  const preview = usePreview({ catalog, source, outline, epoch, allowsQueries, selected });
  /* A check opens no connection, so only the preview knows a remote file's columns. */
  const problems = distinct([...(preview.answer.isLoading ? [] : preview.answer.messages), ...check.messages]);

  function select(id: string | undefined) {
    setSelectedId(id);
    if (id?.startsWith("TASK:")) setTaskId(id);
  }

  const edit: Studio["edit"] = (plan, { typingIn, selects } = {}) => {
    document.edit(plan, typingIn).then(() => selects && select(selects), report);
  };

  function add(type: ObjectType, wantedName = type.name, values: Values = {}) {
    const name = flow.freeName(outline, wantedName);
    const after = selected && flow.givesRows(flow.typeOf(catalog, selected)) ? selected.id : undefined;
    edit((latest) => flow.add(latest, task?.id, type, name, values, flow.find(latest, after)), {
      selects: `${type.kind}:${name}`,
    });
    setView("flow");
  }

  function addFile(path: string) {
    const reader = flow.readerOf(catalog, relativeTo(document.path, path));
    if (reader) add(reader.type, nameOf(path).split(".")[0], reader.values);
  }

  function reveal(message: Message) {
    const object = outline.objects.find((each) => concerns(message, each));
    if (message.line && (view === "text" || !object)) {
      setView("text");
      setPlace({ line: message.line, column: message.column ?? 1 });
    } else if (object) {
      const holders = flow
        .ofKind(outline, "TASK")
        .filter((each) => flow.withUpstream(outline, [each]).includes(object));
      const holder =
        holders.find(({ name }) => name === message.task) ?? holders.find((each) => each === task) ?? holders[0];
      if (holder) setTaskId(holder.id);
      setView("flow");
      select(object.id);
    }
  }

  async function save(overwrites?: string): Promise<boolean> {
    flushField();
    const onDisk = await document.save(overwrites);
    setConflict(onDisk);
    return onDisk === null;
  }

  async function saveAndRun(id: string) {
    if (isRunning || !(await save())) return;
    setTab("Logs");
    await startRun({ ...document.source(), parameters }, id);
  }

  const actions = {
    save: () => void save().catch(report),
    run: (id: string) => void saveAndRun(id).catch(report),
    cancel: () => void call("cancel", {}).catch(report),
    undo: document.undo,
    redo: document.redo,
  };
  useShortcuts(
    { "Mod+s": actions.save, "Mod+Enter": () => actions.run(flow.MAIN) },
    {
      "Mod+z": actions.undo,
      "Mod+Shift+z": actions.redo,
      "Mod+y": actions.redo,
      a: () => setAdding(view === "flow"),
      F2: () => window.document.getElementById("object-name")?.focus(),
    },
  );
  useLeaveWarning(snapshot.isDirty || isRunning);

  const studio: Studio = {
    catalog,
    outline,
    source,
    task,
    selected,
    problems,
    epoch,
    allowsQueries,
    allowQueries: () => setPermitted(queries),
    select,
    edit,
  };
  const sizes = { "--drawer": `${drawerHeight}px`, "--inspector": view === "flow" ? `${inspectorWidth}px` : "0px" };
  const unlessRunning = <Args extends unknown[]>(action: (...args: Args) => void) =>
    isRunning ? () => report("A run is in progress. Wait for it, or cancel it.") : action;
  return (
    <StudioContext.Provider value={studio}>
      <div className="shell" style={sizes as CSSProperties}>
        <Toolbar snapshot={snapshot} view={view} onView={setView} run={run} actions={actions} />
        <nav className="sidebar">
          {hasFlow && <Contents onPick={() => setView("flow")} />}
          <Files
            catalog={catalog}
            epoch={epoch}
            current={document.path}
            onOpen={unlessRunning(onOpen)}
            onCreate={unlessRunning(onCreate)}
            onAdd={hasFlow ? addFile : undefined}
          />
        </nav>
        <main className="stage">
          {view === "flow" ? (
            <Canvas
              key={task?.id}
              graph={graph}
              counts={task && run.text === outline.text ? run.counts[task.name] : undefined}
              isFlowing={isRunning && run.latest?.task === task?.name}
              onAdd={() => setAdding(true)}
            />
          ) : (
            <ScriptEditor
              outline={outline}
              problems={check.isLoading ? null : check.messages}
              place={place}
              onChange={(text) => {
                setView("text");
                document.type(text).catch(report);
              }}
            />
          )}
          <Splitter axis="y" size={drawerHeight} onSize={setDrawerHeight} />
          <Drawer tab={tab} onTab={setTab} hasFlow={view === "flow"} preview={preview} run={run} onReveal={reveal} />
        </main>
        {view === "flow" && (
          <aside className="inspector" aria-label="Attributes">
            <Splitter axis="x" size={inspectorWidth} onSize={setInspectorWidth} />
            <Inspector key={(selected ?? task)?.id} trials={trials} onTrials={setTrials} onRun={actions.run} />
          </aside>
        )}
      </div>
      {isAdding && <Palette onPick={add} onClose={() => setAdding(false)} />}
      {conflict !== null && (
        <Dialog title="The file has changed on disk" onClose={() => setConflict(null)}>
          <p>
            {document.path} was changed by something else since it was opened here, so nothing was saved. If you load
            that version, Undo brings yours back.
          </p>
          <footer>
            <button className="danger" onClick={() => save(conflict).catch(report)}>
              Overwrite it
            </button>
            <button className="primary" onClick={() => document.reload().then(() => setConflict(null), report)}>
              Load it from disk
            </button>
          </footer>
        </Dialog>
      )}
    </StudioContext.Provider>
  );
}
