// The tabs under the graph.
import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Message } from "../api";
import { useStudio } from "../state/context";
import type { RunState } from "../state/useRun";
import { sentence } from "../text";
import { Empty } from "../widgets/parts";
import { ColumnGrid } from "./ColumnGrid";
import { FilePreview, type ObjectPreview, PreviewPane } from "./PreviewPane";

const TABS = ["Preview", "Columns", "Logs", "Set aside"] as const;
export type Tab = (typeof TABS)[number];

function Line({ message, onReveal }: { message: Message; onReveal: (message: Message) => void }) {
  const { outline } = useStudio();
  const { level, line, place, id } = message;
  /* The engine's progress lines start with the object's name. */
  const object =
    message.object ??
    (id
      ? id.slice(id.indexOf(":") + 1)
      : level === "info"
        ? outline.objects.find(({ name }) => message.message.startsWith(`  ${name}: `))?.name
        : undefined);
  return (
    <button className={`line ${level}`} disabled={!object && !line} onClick={() => onReveal({ ...message, object })}>
      {level === "error" ? <CircleAlert /> : level === "warning" && <TriangleAlert />}
      {level !== "info" && object && <b>{object}</b>}
      <span>{level === "info" ? message.message : sentence(message.message)}</span>
      <small>{line ? `line ${line}` : place}</small>
    </button>
  );
}

function Logs({ run, onReveal }: { run: RunState; onReveal: (message: Message) => void }) {
  const { problems } = useStudio();
  const end = useRef<HTMLDivElement>(null);
  const followsRun = run.status === "running" || !problems.length;
  useEffect(() => {
    if (followsRun) end.current?.scrollIntoView({ block: "nearest" });
  }, [followsRun, run.messages]);
  const lines = (messages: Message[]) =>
    messages.map((message, index) => <Line key={index} message={message} onReveal={onReveal} />);
  if (!problems.length && run.status === "none")
    return (
      <Empty icon={<CircleCheck className="good" />} title="No problems found">
        <p>A run's log appears here.</p>
      </Empty>
    );
  return (
    <div className="logs">
      {problems.length > 0 && (
        <section aria-label="Problems">
          <h3>Problems</h3>
          {lines(problems)}
        </section>
      )}
      {run.status !== "none" && (
        <section aria-label="Run">
          <h3>Run at {new Date(run.startedAt).toLocaleTimeString()}</h3>
          {lines(run.messages)}
        </section>
      )}
      <div ref={end} />
    </div>
  );
}

interface Props {
  tab: Tab;
  onTab: (tab: Tab) => void;
  hasFlow: boolean;
  preview: ObjectPreview;
  run: RunState;
  onReveal: (message: Message) => void;
}

export function Drawer({ tab: wanted, onTab, hasFlow, preview, run, onReveal }: Props) {
  const { catalog, source, selected, problems } = useStudio();
  const tabs = hasFlow ? TABS : TABS.slice(TABS.indexOf("Logs"));
  const tab = tabs.includes(wanted) ? wanted : "Logs";
  const badges: Partial<Record<Tab, number>> = { Logs: problems.length, "Set aside": run.setAside };
  const levelOf = (each: Tab) =>
    each === "Logs" && problems.some(({ level }) => level === "error") ? "error" : "warning";
  return (
    <div className="drawer">
      <div role="tablist">
        {tabs.map((each) => (
          <button key={each} role="tab" aria-selected={each === tab} onClick={() => onTab(each)}>
            {each}
            {!!badges[each] && <b className={`badge ${levelOf(each)}`}>{badges[each].toLocaleString("en")}</b>}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-label={tab}>
        {tab === "Preview" && <PreviewPane preview={preview} />}
        {tab === "Columns" && <ColumnGrid key={selected?.id} />}
        {tab === "Logs" && <Logs run={run} onReveal={onReveal} />}
        {tab === "Set aside" &&
          (run.setAside ? (
            <FilePreview key={run.startedAt} catalog={catalog} path={`${source.path}.rejects`} />
          ) : (
            <Empty title="No rows set aside">
              <p>Rows that a run cannot use are kept whole, and listed here.</p>
            </Empty>
          ))}
      </div>
    </div>
  );
}
