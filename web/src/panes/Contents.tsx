// The open script's tasks, task lists and parameters.
import { Plus } from "lucide-react";
import type { Edit, Outline, ScriptObject } from "../api";
import { concerns, useStudio } from "../state/context";
import * as flow from "../state/flow";
import { IconButton, Section } from "../widgets/parts";
import { TypeIcon } from "../widgets/TypeIcon";

export function Contents({ onPick }: { onPick: () => void }) {
  const { outline, task, selected, problems, select, edit } = useStudio();

  function add(kind: string, wanted: string, further: (latest: Outline, name: string) => Edit[] = () => []) {
    const name = flow.freeName(outline, wanted);
    edit((latest) => [...flow.create(kind, name, {}), ...further(latest, name)], { selects: `${kind}:${name}` });
    onPick();
  }

  function listInMain(latest: Outline, name: string): Edit[] {
    const main = flow.find(latest, flow.MAIN);
    return main ? [flow.append(main, "tasks", name)] : [];
  }

  function row(object: ScriptObject, label = object.name) {
    const parts = object.kind === "TASK" ? flow.withUpstream(outline, [object]) : [object];
    const errors = problems.filter(
      (problem) => problem.level === "error" && parts.some((part) => concerns(problem, part)),
    ).length;
    return (
      <button
        key={object.id + label}
        className="row"
        aria-current={object === task || object === selected}
        onClick={() => {
          select(object.id);
          onPick();
        }}
      >
        <TypeIcon kind={object.kind} type="" />
        <span>{label}</span>
        {errors > 0 && <b className="badge error">{errors}</b>}
      </button>
    );
  }

  const [parameters] = flow.ofKind(outline, "PARM"),
    names = flow.parameterNames(outline);
  function addParameter() {
    const id = parameters?.id ?? "PARM:parms";
    edit(
      (latest) => {
        const declared = flow.find(latest, id),
          blocks = flow.blocksOf(declared?.values.parms);
        const parms = [...blocks, { name: `parameter${blocks.length + 1}`, default: "" }];
        return declared ? [flow.set(id, "parms", parms)] : flow.create("PARM", "parms", { parms });
      },
      { selects: id },
    );
    onPick();
  }

  return (
    <>
      <Section
        title="Tasks"
        action={<IconButton icon={Plus} label="New task" onClick={() => add("TASK", "task", listInMain)} />}
      >
        {flow.ofKind(outline, "TASK").map((each) => row(each))}
      </Section>
      <Section
        title="Task lists"
        action={
          <IconButton
            icon={Plus}
            label="New task list"
            onClick={() => add("TSKL", flow.find(outline, flow.MAIN) ? "list" : "Main")}
          />
        }
      >
        {flow.ofKind(outline, "TSKL").map((each) => row(each))}
      </Section>
      <Section title="Parameters" action={<IconButton icon={Plus} label="New parameter" onClick={addParameter} />}>
        {parameters && row(parameters, names.join(", ") || parameters.name)}
      </Section>
    </>
  );
}
