import { Search } from "lucide-react";
import { Fragment, type KeyboardEvent, useState } from "react";
import type { ObjectType } from "../api";
import { useStudio } from "../state/context";
import { givesRows, hasOutput, typeOf } from "../state/flow";
import { Dialog } from "../widgets/Dialog";
import { TypeIcon } from "../widgets/TypeIcon";

const HEADINGS: Record<string, string> = { INPT: "Inputs", PROC: "Processes", OUTP: "Outputs", DICT: "Dictionaries" };

export function Palette({ onPick, onClose }: { onPick: (type: ObjectType) => void; onClose: () => void }) {
  const { catalog, task, selected } = useStudio();
  const [search, setSearch] = useState("");
  const [at, setAt] = useState(0);
  const words = search.trim().toLowerCase();
  const after = selected && givesRows(typeOf(catalog, selected)) ? selected : undefined;
  const order = after ? ["PROC", "OUTP", "INPT", "DICT"] : Object.keys(HEADINGS);
  const types = order.flatMap((wanted) => catalog.types.filter(({ kind }) => kind === wanted));
  const byName = types.filter(({ name }) => name.startsWith(words));
  const found = [
    ...new Set([
      ...byName,
      ...types.filter(({ name, kind, help }) => `${name} ${HEADINGS[kind]} ${help}`.toLowerCase().includes(words)),
    ]),
  ];
  const isBarred = ({ kind }: ObjectType) => kind === "OUTP" && task !== undefined && hasOutput(task);

  function pick(type: ObjectType | undefined) {
    if (!type || isBarred(type)) return;
    onClose();
    onPick(type);
  }

  function onKeyDown(event: KeyboardEvent) {
    const move = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (move === undefined) return;
    event.preventDefault();
    if (move) setAt((at + move + found.length) % Math.max(found.length, 1));
    else pick(found[at]);
  }

  return (
    <Dialog
      title={after ? `Add an object after "${after.name}"` : "Add an object"}
      className="palette"
      onClose={onClose}
    >
      <label className="search">
        <Search />
        <input
          aria-label="Search the palette"
          placeholder="Search by name, or by what it does"
          value={search}
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setSearch(target.value);
            setAt(0);
          }}
        />
      </label>
      <div className="choices">
        {found.map((type, index) => (
          <Fragment key={type.kind + type.name}>
            {type.kind !== found[index - 1]?.kind && (
              <h3>
                {HEADINGS[type.kind]}
                {isBarred(type) && " · this task already has its one output"}
              </h3>
            )}
            <button
              className="row"
              aria-current={index === at}
              disabled={isBarred(type)}
              title={type.help}
              onClick={() => pick(type)}
              ref={index === at ? (row) => row?.scrollIntoView({ block: "nearest" }) : undefined}
            >
              <TypeIcon kind={type.kind} type={type.name} />
              <strong>{type.name}</strong>
              <span className="muted">{type.help}</span>
            </button>
          </Fragment>
        ))}
        {!found.length && <p className="muted">No type of object matches.</p>}
      </div>
    </Dialog>
  );
}
