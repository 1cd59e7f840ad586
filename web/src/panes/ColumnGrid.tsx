// Renames, orders and drops the columns of an input, an alias process or an output.
import { Columns3 } from "lucide-react";
import type { Column, ScriptObject } from "../api";
import { concerns, useStudio } from "../state/context";
import * as flow from "../state/flow";
import { aliasOf, placeIn, type Shaping, withAlias, withKeepOrder, withRemoved } from "../state/shaping";
import { useAnswer } from "../state/useAnswer";
import { count, stringOf } from "../text";
import { Faults } from "../widgets/fields";
import { Empty } from "../widgets/parts";
import { TextField } from "../widgets/TextField";
import { Failure, Permission } from "./PreviewPane";

function Grid({ object }: { object: ScriptObject }) {
  const { catalog, outline, source, epoch, allowsQueries, problems, edit } = useStudio();
  const type = flow.typeOf(catalog, object);
  const canAlias = flow.knows(type, "aliases"),
    canChoose = flow.knows(type, "remove_columns");
  const attributes = {
    aliases: "aliases",
    kept: flow.knows(type, "keep_columns") ? "keep_columns" : "columns",
    removed: "remove_columns",
  };
  const shapingOf = ({ values }: ScriptObject): Shaping => ({
    aliases: canAlias ? flow.stringsOf(values.aliases) : [],
    prefix: canAlias ? stringOf(values.prefix) : "",
    kept: canChoose ? flow.stringsOf(values[attributes.kept]) : [],
    removed: flow.stringsOf(values.remove_columns),
  });
  const shaping = shapingOf(object);

  const stripped = [
    ...(canAlias ? ["aliases", "prefix"] : []),
    ...(canChoose ? [attributes.kept, attributes.removed] : []),
  ];
  const bare = {
    ...object,
    values: Object.fromEntries(Object.entries(object.values).filter(([name]) => !stripped.includes(name))),
  };
  const { aliases, prefix } = shaping;
  const answer = useAnswer(
    "columns",
    {
      ...source,
      id: object.id,
      allowsQueries,
      aliases,
      prefix,
      edits: stripped.map((name) => flow.set(object.id, name, null)),
    },
    JSON.stringify([epoch, allowsQueries, aliases, prefix, flow.fingerprint(outline, bare)]),
  );

  function change(column: Column, alter: (old: Shaping, column: Column) => Shaping) {
    edit((latest) => {
      const old = shapingOf(flow.find(latest, object.id) ?? object);
      /* An alias typed a moment ago is not in the engine's answer yet. */
      const isFresh = !answer.isLoading && aliasOf(old, column) === aliasOf(shaping, column);
      const next = alter(
        old,
        isFresh ? column : { ...column, shapedName: aliasOf(old, column) || old.prefix + column.name },
      );
      return (["aliases", "kept", "removed"] as const)
        .filter((list) => JSON.stringify(next[list]) !== JSON.stringify(old[list]))
        .map((list) => flow.set(object.id, attributes[list], next[list].length ? next[list] : null));
    });
  }

  if (answer.result?.state === "needsPermission") return <Permission />;
  if (answer.result?.state !== "done")
    return answer.isLoading ? <div className="loading" /> : <Failure answer={answer} />;
  const rows = answer.result.columns.map((column) => {
    const place = placeIn(shaping.kept, column),
      isRemoved = placeIn(shaping.removed, column) > 0;
    return {
      column,
      place,
      isRemoved,
      goesOn: column.shapedName !== "" && !isRemoved && (place > 0 || !shaping.kept.length),
    };
  });
  return (
    <div className="rows-pane">
      <div className="scroller">
        <Faults
          problems={problems.filter(
            (problem) => concerns(problem, object) && stripped.includes(String(problem.path?.[0])),
          )}
        />
        <table className="grid">
          <thead>
            <tr>
              <th>Name</th>
              {canAlias && <th>Alias</th>}
              {canChoose && (
                <>
                  <th>Keep Order</th>
                  <th>Keep</th>
                  <th>Remove</th>
                </>
              )}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ column, place, isRemoved, goesOn }, index) => (
              <tr key={index} className={goesOn ? "" : "dropped"}>
                <th scope="row">{column.name}</th>
                {canAlias && (
                  <td>
                    <TextField
                      aria-label={`Alias of ${column.name}`}
                      value={aliasOf(shaping, column)}
                      placeholder={
                        column.shapedName === column.name ? "" : column.shapedName || "dropped by a blank alias"
                      }
                      onCommit={(text) => change(column, (old, now) => withAlias(old, now, text))}
                    />
                  </td>
                )}
                {canChoose && (
                  <>
                    <td>
                      <TextField
                        aria-label={`Keep order of ${column.name}`}
                        className="order"
                        inputMode="numeric"
                        disabled={!column.shapedName}
                        value={place ? String(place) : ""}
                        onCommit={(text) =>
                          /^\s*\d*\s*$/.test(text) &&
                          change(column, (old, now) => withKeepOrder(old, now, Number(text)))
                        }
                      />
                    </td>
                    <td>
                      <input
                        type="checkbox"
                        aria-label={`Keep ${column.name}`}
                        disabled={!column.shapedName}
                        checked={place > 0}
                        onChange={() => change(column, (old, now) => withKeepOrder(old, now, place ? 0 : Infinity))}
                      />
                    </td>
                    <td>
                      <input
                        type="checkbox"
                        aria-label={`Remove ${column.name}`}
                        disabled={!column.shapedName}
                        checked={isRemoved}
                        onChange={() => change(column, (old, now) => withRemoved(old, now, !isRemoved))}
                      />
                    </td>
                  </>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <footer>
        <span>
          {rows.filter(({ goesOn }) => goesOn).length} of {count(rows.length, "column")} go on
        </span>
        <span>
          {canChoose
            ? "With none marked Keep, all go on but those marked Remove."
            : "To rename or drop columns here, add an alias process."}
        </span>
      </footer>
    </div>
  );
}

export function ColumnGrid() {
  const { catalog, selected } = useStudio();
  return selected && flow.hasRows(catalog, selected) ? (
    <Grid object={selected} />
  ) : (
    <Empty icon={<Columns3 />} title="Select an object to see its columns" />
  );
}
