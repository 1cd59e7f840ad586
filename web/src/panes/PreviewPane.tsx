import { CircleAlert, Database, MousePointerClick, TriangleAlert } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { type Catalog, type Preview, UTF_8 } from "../api";
import { type Studio, useStudio } from "../state/context";
import * as flow from "../state/flow";
import { type Answer, useAnswer } from "../state/useAnswer";
import { count, sentence } from "../text";
import { DataTable } from "../widgets/DataTable";
import { Empty } from "../widgets/parts";

export interface ObjectPreview {
  answer: Answer<Preview>;
  readAll: () => void;
}

const TYPING_DELAY_MS = 200;

export function usePreview({
  catalog,
  source,
  outline,
  selected,
  epoch,
  allowsQueries,
}: Pick<Studio, "catalog" | "source" | "outline" | "selected" | "epoch" | "allowsQueries">): ObjectPreview {
  const [wholeFor, setWholeFor] = useState<string>();
  const key = epoch + allowsQueries + flow.fingerprint(outline, selected),
    readsAll = wholeFor === key;
  const asked = useRef({ key, id: selected?.id, delayMs: 0 });
  if (asked.current.key !== key)
    asked.current = { key, id: selected?.id, delayMs: asked.current.id === selected?.id ? TYPING_DELAY_MS : 0 };
  const body =
    selected && flow.hasRows(catalog, selected) ? { ...source, id: selected.id, allowsQueries, readsAll } : null;
  return { answer: useAnswer("preview", body, key + readsAll, asked.current.delayMs), readAll: () => setWholeFor(key) };
}

/** What to show in place of rows or columns that could not be read. */
export function Failure({ answer: { messages } }: { answer: Answer<unknown> }) {
  const problem = messages.find(({ level }) => level === "error");
  return (
    <Empty icon={<CircleAlert />} title={problem?.object ? `${problem.object} is not ready` : "No rows to show"}>
      <p>{sentence(problem?.message ?? "")}</p>
    </Empty>
  );
}

export function Permission() {
  const { allowQueries } = useStudio();
  return (
    <Empty icon={<Database />} title="These rows come from a database">
      <p>A query can be slow or costly, so it waits for you.</p>
      <button className="primary" onClick={allowQueries}>
        Run the query
      </button>
    </Empty>
  );
}

function Rows({ answer, children }: { answer: Answer<Preview>; children?: ReactNode }) {
  const { result, isLoading } = answer;
  if (result?.state !== "done") return isLoading ? <div className="loading" /> : <Failure answer={answer} />;
  return (
    <div className={`rows-pane${isLoading ? " loading" : ""}`}>
      <DataTable columns={result.columns} rows={result.rows} />
      <footer>
        <span>
          {result.hasMore && "The first "}
          {count(result.rows.length, "row")} · {count(result.columns.length, "column")}
          {result.hasMore && " · the profiles describe these rows"}
        </span>
        {children}
      </footer>
    </div>
  );
}

export function PreviewPane({ preview: { answer, readAll } }: { preview: ObjectPreview }) {
  const { catalog, selected } = useStudio();
  if (selected && flow.isInFlows(selected) && !flow.hasRows(catalog, selected))
    return <Empty title={`${selected.name} has no rows of its own`} />;
  if (!selected || !flow.isInFlows(selected))
    return (
      <Empty icon={<MousePointerClick />} title="Select an object to see its rows">
        <p>A preview writes and executes nothing.</p>
      </Empty>
    );
  if (answer.result?.state === "needsPermission" && !answer.isLoading) return <Permission />;
  const limit = answer.result?.inputRowLimit;
  return (
    <Rows answer={answer}>
      {!!limit && (
        <span className="warning">
          <TriangleAlert /> Computed from only the first {count(limit, "row")} of each input.{" "}
          <button className="link" onClick={readAll}>
            Use all rows
          </button>
        </span>
      )}
    </Rows>
  );
}

/** Reads a file of the project through a script made for the purpose. */
export function FilePreview({ catalog, path }: { catalog: Catalog; path: string }) {
  const reader = flow.readerOf(catalog, `./${path}`);
  const edits = reader ? flow.create("INPT", "The file", { ...flow.selectorOf(reader.type), ...reader.values }) : [];
  const body = {
    path: "preview.int",
    text: 'version "1";',
    storage: UTF_8,
    edits,
    id: "INPT:The file",
    allowsQueries: false,
    readsAll: false,
  };
  return <Rows answer={useAnswer("preview", body, path)} />;
}
