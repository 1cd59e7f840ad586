// The attribute pane of the selected object, or else of the task.
import { Play, Search, Trash2, X } from "lucide-react";
import { useState } from "react";
import type { Attribute, ObjectType, ScriptObject } from "../api";
import { concerns, useStudio } from "../state/context";
import * as flow from "../state/flow";
import { useAnswer } from "../state/useAnswer";
import { sentence, stringOf } from "../text";
import { Faults, Field, type Form, FormContext, labelOf, type Update, within } from "../widgets/fields";
import { Empty, IconButton, Section } from "../widgets/parts";
import { TextField } from "../widgets/TextField";
import { TypeIcon } from "../widgets/TypeIcon";

interface Props {
  /** Parameter values for previews and runs, which are not saved. */
  trials: Record<string, string>;
  onTrials: (trials: Record<string, string>) => void;
  onRun: (id: string) => void;
}

const NOTE_NAMES = ["notes", "note", "comment", "comments", "description"];
const ENCODINGS = ["utf-8", "latin1", "windows-1252", "unicode", "unicode-le", "unicode-be", "gb18030"];
const LISTED_KINDS: Record<string, string[]> = {
  inputs: ["INPT", "DICT"],
  processes: ["PROC"],
  output: ["OUTP"],
  tasks: ["TASK", "TSKL"],
  task: ["TASK"],
  task_list: ["TSKL"],
  dictobj: ["DICT"],
};
const FEW_ATTRIBUTES = 12;

/** The columns that the object's attributes can name: its inputs', or an input's own before it is narrowed. */
function useColumns(object: ScriptObject, type: ObjectType | undefined): string[] {
  const { outline, source, epoch, allowsQueries } = useStudio();
  const [first, second] = object.links
    .filter(({ givesRows }) => givesRows)
    .map(({ target }) => flow.find(outline, target));
  const hasOwn = object.kind === "INPT" && flow.knows(type, "filter");
  const narrowing = hasOwn
    ? ["filter", "dimensions", "other_columns", "aliases", "prefix", "keep_columns", "remove_columns"]
    : [];
  const ask = (each: ScriptObject | undefined) =>
    each
      ? { ...source, id: each.id, allowsQueries, edits: narrowing.map((name) => flow.set(object.id, name, null)) }
      : null;
  const keyOf = (each: ScriptObject | undefined) => epoch + allowsQueries + flow.fingerprint(outline, each);
  const main = hasOwn ? object : object.kind === "INPT" ? undefined : first;
  const answers = [useAnswer("columns", ask(main), keyOf(main)), useAnswer("columns", ask(second), keyOf(second))];
  return [...new Set(answers.flatMap(({ result }) => result?.columns.map(({ name }) => name) ?? []))];
}

function useForm(object: ScriptObject, type: ObjectType | undefined, explain: Form["explain"]): Form {
  const { catalog, outline } = useStudio();
  const columns = useColumns(object, type);
  const calcs = flow
    .blocksOf(object.values.calcs)
    .filter(flow.isRecord)
    .map(({ name }) => stringOf(name))
    .filter(Boolean);
  const namesOf = (kinds: string[]) =>
    outline.objects.filter((each) => each !== object && kinds.includes(each.kind)).map(({ name }) => name);
  const isRemote = object.kind === "INPT" && flow.knows(type, "server");
  const bracketed = (name: string) => (/^[A-Za-z_]\w*$/.test(name) ? name : `[${name}]`);
  return {
    explain,
    vocabularyFor({ name, isFormula }) {
      if (name === "filter" && object.kind === "INPT")
        return {
          columns,
          functions: catalog.functions.spectre ?? [],
          spell: (column) => `value(${JSON.stringify(column)})`,
        };
      if (name === "qual_str") return { columns, functions: [], spell: bracketed };
      return isFormula
        ? { columns: [...new Set([...columns, ...calcs])], functions: catalog.functions.calc ?? [], spell: bracketed }
        : undefined;
    },
    suggestionsFor({ name, type: valueType, isLink, isPath }) {
      const kinds = isLink ? ["INPT", "PROC"] : LISTED_KINDS[name];
      if (kinds) return namesOf(kinds);
      return valueType === "encoding"
        ? ENCODINGS
        : !isPath && /column|dimension|join|key|info|summar|name/.test(name)
          ? columns
          : [];
    },
    browsing: ({ name, isPath }) =>
      isPath ? "local" : isRemote && /^(directory|(file|star)names?)$/.test(name) ? "remote" : undefined,
  };
}

function Trials({ trials, onTrials }: Props) {
  const names = flow.parameterNames(useStudio().outline);
  const change = (name: string, text: string) =>
    onTrials(Object.fromEntries(Object.entries({ ...trials, [name]: text }).filter(([, value]) => value)));
  if (!names.length) return null;
  return (
    <Section title="Try other values">
      <p className="muted">For previews and runs in this page. They are not saved.</p>
      {names.map((name, index) => (
        <div key={index} className="field">
          <span className="label">{name}</span>
          <TextField
            aria-label={`Try ${name}`}
            placeholder="the default"
            value={trials[name] ?? ""}
            onCommit={(text) => change(name, text)}
          />
        </div>
      ))}
    </Section>
  );
}

function ObjectPane({ object, ...props }: Props & { object: ScriptObject }) {
  const { catalog, problems: all, edit } = useStudio();
  const type = flow.typeOf(catalog, object);
  const [explained, explain] = useState<Attribute>();
  const [search, setSearch] = useState("");
  const form = useForm(object, type, explain);

  const problems = all.filter((problem) => concerns(problem, object));
  const isTrace = ({ name }: Attribute) => Number(name.startsWith("trace_"));
  const attributes =
    type?.attributes.filter(({ name }) => name !== type.selector).sort((a, b) => isTrace(a) - isTrace(b)) ?? [];
  const shown = attributes.filter((each) =>
    `${each.name} ${labelOf(each)} ${each.help}`.toLowerCase().includes(search.toLowerCase()),
  );
  const noteName =
    Object.keys(object.values).find((name) => NOTE_NAMES.includes(name.toLowerCase()) && !flow.knows(type, name)) ??
    "notes";
  const others = Object.keys(object.values).filter((name) => name !== noteName && !flow.knows(type, name));
  const change = (name: string, update: Update, typingIn?: string) =>
    edit((outline) => [flow.set(object.id, name, update(flow.find(outline, object.id)?.values[name]))], { typingIn });
  const rename = (name: string) =>
    edit(() => [{ op: "rename", id: object.id, name }], { selects: `${object.kind}:${name}` });

  return (
    <FormContext.Provider value={form}>
      <header className="identity">
        <TypeIcon kind={object.kind} type={object.type} />
        <TextField
          id="object-name"
          aria-label="Object name"
          title="Rename (F2)"
          value={object.name}
          onFocus={({ target }) => target.select()}
          onCommit={(name) => rename(name.trim())}
        />
        {["TASK", "TSKL"].includes(object.kind) && (
          <IconButton icon={Play} label={`Run ${object.name}`} onClick={() => props.onRun(object.id)} />
        )}
        <IconButton icon={Trash2} label="Delete" onClick={() => edit((outline) => flow.remove(outline, object.id))} />
        <p className="muted">
          <b>{object.type}</b> {type?.help}
        </p>
      </header>
      {attributes.length > FEW_ATTRIBUTES && (
        <label className="search">
          <Search />
          <input
            aria-label="Find an attribute"
            placeholder="Find an attribute"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        </label>
      )}
      <div className="form">
        {shown.map((attribute) => (
          <Field
            key={attribute.name}
            attribute={attribute}
            value={object.values[attribute.name]}
            problems={within(problems, attribute.name)}
            onChange={(update, typingIn) => change(attribute.name, update, typingIn)}
          />
        ))}
        {object.kind === "PARM" && <Trials {...props} />}
        {others.length > 0 && (
          <Section title="Also in the script">
            {others.map((name) => (
              <div key={name} className="entry other">
                <code>{name || "a value without a name"}</code>
                <IconButton icon={X} label={`Remove ${name}`} onClick={() => change(name, () => null)} />
              </div>
            ))}
          </Section>
        )}
        <Section title="Notes">
          <TextField
            aria-label="Notes"
            isMultiline
            placeholder="Kept in the script, for whoever reads it next"
            value={flow.stringsOf(object.values[noteName]).join("\n")}
            onCommit={(text) => change(noteName, () => text || null)}
          />
        </Section>
      </div>
      <div className="faults">
        <Faults problems={problems.filter(({ path }) => !shown.some(({ name }) => name === path?.[0]))} />
      </div>
      <footer className="help">
        {explained ? (
          <>
            <code>{explained.name}</code> {sentence(explained.help ?? "")}
            {explained.fallback && ` The default is ${explained.fallback}.`}
          </>
        ) : (
          "Click an attribute to read what it does."
        )}
      </footer>
    </FormContext.Provider>
  );
}

export function Inspector(props: Props) {
  const { selected, task } = useStudio();
  const object = selected ?? task;
  return object ? <ObjectPane object={object} {...props} /> : <Empty title="Nothing is selected" />;
}
