// The form for an attribute table. A change is a function of the old value, applied when its turn comes.
import { ArrowUp, FolderOpen, Plus, Trash2, X } from "lucide-react";
import { createContext, useContext, useId, useState } from "react";
import type { Attribute, Message, Value, Values } from "../api";
import { blocksOf, isRecord, listValue, stringsOf } from "../state/flow";
import { sentence, stringOf } from "../text";
import { FormulaEditor, type Vocabulary } from "./editors";
import { FilePicker } from "./FilePicker";
import { IconButton } from "./parts";
import { TextField } from "./TextField";

/** Null removes the attribute. */
export type Update = (old: Value | undefined) => Value | null;

/** What the object around the fields knows. */
export interface Form {
  vocabularyFor: (attribute: Attribute) => Vocabulary | undefined;
  suggestionsFor: (attribute: Attribute) => string[];
  browsing: (attribute: Attribute) => "local" | "remote" | undefined;
  explain: (attribute: Attribute) => void;
}

export const FormContext = createContext<Form | null>(null);

interface Props {
  attribute: Attribute;
  value: Value | undefined;
  /** With paths that start within this value. */
  problems: Message[];
  onChange: (update: Update, typingIn?: string) => void;
}

export const labelOf = ({ name, label }: Attribute): string =>
  sentence((label?.split("|")[0] ?? name).replaceAll("_", " ").toLowerCase()).replace(
    /\b(url|tls|sql|xml|ca)\b/gi,
    (word) => word.toUpperCase(),
  );

export const within = (problems: Message[], step: string | number): Message[] =>
  problems.filter(({ path }) => path?.[0] === step).map((problem) => ({ ...problem, path: problem.path?.slice(1) }));

export function Faults({ problems }: { problems: Message[] }) {
  return problems.map(({ level, message }, index) => (
    <p key={index} className={`fault ${level}`}>
      {sentence(message)}
    </p>
  ));
}

function replaced<T>(items: T[], index: number, item: T | null): T[] {
  return [...items.slice(0, index), ...(item === null ? [] : [item]), ...items.slice(index + 1)];
}

function raised<T>(items: T[], index: number): T[] {
  return [...items.slice(0, index - 1), ...items.slice(index - 1, index + 1).reverse(), ...items.slice(index + 1)];
}

/* A tab cannot be typed or seen in a field. */
const isCharacter = ({ name }: Attribute) => name === "delimiter" || name === "newline";

function Entry({
  attribute,
  label,
  value,
  placeholder,
  onCommit,
}: {
  attribute: Attribute;
  label: string;
  value: string;
  placeholder?: string;
  onCommit: (text: string) => void;
}) {
  const form = useContext(FormContext),
    listId = useId();
  const [isBrowsing, setBrowsing] = useState(false);
  const suggestions = isCharacter(attribute) ? [",", "\\t", ";", "|"] : (form?.suggestionsFor(attribute) ?? []);
  const browsing = form?.browsing(attribute);
  return (
    <span className="entry">
      <TextField
        aria-label={label}
        value={isCharacter(attribute) ? value.replace("\t", "\\t") : value}
        placeholder={placeholder}
        list={suggestions.length ? listId : undefined}
        type={attribute.isSecret && !value.startsWith("$(") ? "password" : "text"}
        isMultiline={attribute.isCommand}
        onCommit={(text) => onCommit(isCharacter(attribute) ? text.replace("\\t", "\t") : text)}
      />
      {suggestions.length > 0 && (
        <datalist id={listId}>
          {suggestions.map((each, index) => (
            <option key={index} value={each} />
          ))}
        </datalist>
      )}
      {browsing && <IconButton icon={FolderOpen} label={`Browse for ${label}`} onClick={() => setBrowsing(true)} />}
      {isBrowsing && (
        <FilePicker
          isRemote={browsing === "remote"}
          current={value}
          picksFolder={/^director(y|ies)$/.test(attribute.name)}
          onPick={onCommit}
          onClose={() => setBrowsing(false)}
        />
      )}
    </span>
  );
}

function Choice({ attribute, value, onChange }: Props) {
  const chosen = stringsOf(value).join();
  const choices = new Set([...(attribute.choices ?? ["true", "false"]), ...(chosen ? [chosen] : [])]);
  return (
    <select
      aria-label={labelOf(attribute)}
      className={chosen ? "" : "muted"}
      value={chosen}
      onChange={({ target: { value: next } }) => onChange(() => next || null)}
    >
      <option value="">{attribute.fallback ? `${attribute.fallback} (default)` : "not set"}</option>
      {[...choices].map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

/** The last entry is always blank, and typing in it adds one. */
function Strings({ attribute, value, onChange }: Props) {
  const items = stringsOf(value),
    label = labelOf(attribute);
  const change = (alter: (old: string[]) => string[]) =>
    onChange((old) => listValue(attribute.name, alter(stringsOf(old))));
  const isSingle = !attribute.name.endsWith("s") && items.length < 2;
  return (
    <div className="strings">
      {(isSingle && items.length ? items : [...items, ""]).map((item, index) => (
        <span key={index} className="entry">
          <Entry
            attribute={attribute}
            label={index ? `${label} ${index + 1}` : label}
            value={item}
            placeholder={index === items.length && !isSingle ? "Add…" : ""}
            onCommit={(text) => change((old) => replaced(old, index, text || null))}
          />
          {items.length > 1 && (
            <IconButton
              icon={ArrowUp}
              label="Move up"
              disabled={index === 0 || index === items.length}
              onClick={() => change((old) => raised(old, index))}
            />
          )}
          {!isSingle && items.length > 0 && (
            <IconButton
              icon={X}
              label="Remove"
              disabled={index === items.length}
              onClick={() => change((old) => replaced(old, index, null))}
            />
          )}
        </span>
      ))}
    </div>
  );
}

/** One text, which the script may hold as an array of its lines. */
function Query({ attribute, value, onChange }: Props) {
  const commit = (text: string) => onChange(() => (text.includes("\n") ? text.split("\n") : text || null));
  return (
    <TextField
      className="code"
      aria-label={labelOf(attribute)}
      isMultiline
      value={stringsOf(value).join("\n")}
      onCommit={commit}
    />
  );
}

/** An array of arrays, with a blank row and a blank column to grow into. */
function Rows({ attribute, value, onChange }: Props) {
  const rowsOf = (old: Value | undefined) => (Array.isArray(old) ? old : stringsOf(old));
  const rows = rowsOf(value).map(stringsOf);
  const width = Math.max(1, ...rows.map(({ length }) => length)) + 1;
  const setRow = (index: number, alter: (cells: string[]) => string[] | null) =>
    onChange((old) => {
      const next = replaced<Value>(rowsOf(old), index, alter(stringsOf(rowsOf(old)[index])));
      return next.length ? next : null;
    });
  const setCell = (row: number, column: number, text: string) =>
    setRow(row, (cells) =>
      !text && column === cells.length - 1
        ? cells.slice(0, -1)
        : Array.from({ length: Math.max(cells.length, column + 1) }, (_, at) =>
            at === column ? text : (cells[at] ?? ""),
          ),
    );
  return (
    <div className="strings rows">
      {[...rows, []].map((cells, row) => (
        <span key={row} className="entry">
          {Array.from({ length: width }, (_, column) => (
            <Entry
              key={column}
              attribute={attribute}
              label={`${labelOf(attribute)} ${row + 1}, ${column + 1}`}
              value={cells[column] ?? ""}
              onCommit={(text) => setCell(row, column, text)}
            />
          ))}
          <IconButton icon={X} label="Remove" disabled={row === rows.length} onClick={() => setRow(row, () => null)} />
        </span>
      ))}
    </div>
  );
}

/** One sub-object. A plain string stands for one that has only its first attribute. */
function Card({ attribute, value, problems, onChange }: Props) {
  const members = attribute.members ?? [];
  const recordOf = (old: Value | undefined): Values =>
    isRecord(old) ? old : typeof old === "string" && members[0] ? { [members[0].name]: old } : {};
  const record = recordOf(value);
  const [showsAll, setShowsAll] = useState(false);
  const shown = members.filter(
    (member, index) =>
      showsAll || index === 0 || member.isRequired || member.name in record || member.name === "default",
  );
  const setMember = (name: string, update: Update) => (old: Value | undefined) => {
    const next = { ...recordOf(old) },
      member = update(next[name]);
    if (member === null) delete next[name];
    else next[name] = member;
    return next;
  };
  return (
    <div className="card">
      {shown.map((member) => (
        <Field
          key={member.name}
          attribute={member}
          value={record[member.name]}
          problems={within(problems, member.name)}
          isMember
          onChange={(update, typingIn) => onChange(setMember(member.name, update), typingIn)}
        />
      ))}
      <Faults problems={problems.filter(({ path }) => !shown.some(({ name }) => name === path?.[0]))} />
      <footer>
        {shown.length < members.length && (
          <button className="link" onClick={() => setShowsAll(true)}>
            More options
          </button>
        )}
        <IconButton icon={Trash2} label={`Remove from ${labelOf(attribute)}`} onClick={() => onChange(() => null)} />
      </footer>
    </div>
  );
}

function Cards({ attribute, value, problems, onChange }: Props) {
  const isList = attribute.type === "objects",
    blocks = isList ? blocksOf(value) : value ? [value] : [];
  const blank = Object.fromEntries(
    (attribute.members ?? [])
      .filter(({ isRequired, type }) => isRequired && type === "string")
      .map(({ name }) => [name, ""]),
  );
  const setBlock =
    (index: number, update: Update): Update =>
    (old) => {
      const next = replaced(blocksOf(old), index, update(blocksOf(old)[index]));
      return next.length ? next : null;
    };
  const isIndexed = isList && Array.isArray(value);
  return (
    <div className="cards">
      {blocks.map((block, index) => (
        <Card
          key={index}
          attribute={attribute}
          value={block}
          problems={isIndexed ? within(problems, index) : problems}
          onChange={(update, typingIn) => onChange(isList ? setBlock(index, update) : update, typingIn)}
        />
      ))}
      <Faults problems={isIndexed || !blocks.length ? problems.filter(({ path }) => !path?.length) : []} />
      {(isList || !blocks.length) && (
        <button
          className="link"
          aria-label={`Add to ${labelOf(attribute)}`}
          onClick={() => onChange((old) => (isList ? [...blocksOf(old), blank] : blank))}
        >
          <Plus /> Add
        </button>
      )}
    </div>
  );
}

export function Field({ isMember, ...props }: Props & { isMember?: boolean }) {
  const { attribute, value, problems, onChange } = props;
  const form = useContext(FormContext),
    id = useId();
  const label = labelOf(attribute),
    vocabulary = form?.vocabularyFor(attribute);
  const hasCards = attribute.type === "object" || attribute.type === "objects",
    hasRows = attribute.type === "nested" && !isMember;
  const isQuery = attribute.name === "sql_query";

  function control() {
    if (hasCards) return <Cards {...props} />;
    if (isQuery) return <Query {...props} />;
    if (hasRows) return <Rows {...props} />;
    if (vocabulary)
      return (
        <FormulaEditor
          label={label}
          value={stringsOf(value).join("")}
          vocabulary={vocabulary}
          problems={problems}
          onChange={(text) => onChange(() => text || (attribute.isRequired ? "" : null), id)}
        />
      );
    if (attribute.type === "boolean" || attribute.type === "choice") return <Choice {...props} />;
    if (attribute.type === "strings" || Array.isArray(value))
      return (
        <Strings
          {...props}
          attribute={
            attribute.type === "strings" ? attribute : { ...attribute, name: `${attribute.name}_items`, label }
          }
        />
      );
    return (
      <Entry
        attribute={attribute}
        label={label}
        value={stringOf(value)}
        placeholder={attribute.fallback}
        onCommit={(text) => onChange(() => text || null)}
      />
    );
  }

  const isWide = vocabulary || hasRows || isQuery || attribute.isCommand || (hasCards && value !== undefined);
  return (
    <div
      className={`field${isWide ? " wide" : ""}${value === undefined ? "" : " is-set"}`}
      onFocusCapture={() => form?.explain(attribute)}
    >
      <span className="label" title={attribute.help} onClick={() => form?.explain(attribute)}>
        {label}
        {attribute.isRequired && <abbr title="Required">*</abbr>}
      </span>
      {control()}
      {!hasCards && <Faults problems={problems} />}
    </div>
  );
}
