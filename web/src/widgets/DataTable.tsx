import { memo, useMemo, useState } from "react";
import { count } from "../text";
import { type Profile, profileOf } from "./profile";

const ROW_PIXELS = 26;
const DRAWN_ROWS = 60; // more than a screen holds; the rest are drawn as they are scrolled to

function Heading({ name, profile: { blanks, distinct, isNumeric, bars } }: { name: string; profile: Profile }) {
  const tallest = Math.max(...bars.map(({ rows }) => rows));
  return (
    <th>
      <strong title={name}>{name}</strong>
      <div className={`histogram${isNumeric ? " numeric" : ""}`}>
        {bars.map(({ label, rows }, index) => (
          <span key={index} title={`${label}: ${count(rows, "row")}`}>
            <i style={{ height: `${rows ? Math.max((100 * rows) / tallest, 6) : 0}%` }} />
          </span>
        ))}
      </div>
      <small>
        {distinct.toLocaleString("en")} distinct{blanks > 0 && <em> · {blanks.toLocaleString("en")} blank</em>}
      </small>
    </th>
  );
}

export const DataTable = memo(function DataTable({ columns, rows }: { columns: string[]; rows: string[][] }) {
  const [scrolledRows, setScrolledRows] = useState(0);
  const described = useMemo(
    () =>
      columns.map((name, column) => {
        const cells = rows.map((row) => row[column] ?? "");
        const characters = Math.max(name.length + 1, ...cells.map(({ length }) => length));
        return {
          name,
          profile: profileOf(cells),
          pixels: Math.min(Math.max(characters * 7.4 + 22, cells.includes("") ? 144 : 104), 340),
        };
      }),
    [columns, rows],
  );
  const first = Math.max(Math.min(scrolledRows - 5, rows.length - DRAWN_ROWS), 0),
    drawn = rows.slice(first, first + DRAWN_ROWS);
  return (
    <div
      className="scroller"
      onScroll={({ currentTarget }) => setScrolledRows(Math.floor(currentTarget.scrollTop / ROW_PIXELS))}
    >
      <table
        className="data"
        style={{
          width: described.reduce((sum, { pixels }) => sum + pixels, 48),
          marginBottom: (rows.length - first - drawn.length) * ROW_PIXELS,
        }}
      >
        <colgroup>
          <col style={{ width: 48 }} />
          {described.map(({ pixels }, column) => (
            <col key={column} style={{ width: pixels }} />
          ))}
        </colgroup>
        <thead>
          <tr>
            <td />
            {described.map(({ name, profile }, column) => (
              <Heading key={column} name={name} profile={profile} />
            ))}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: first * ROW_PIXELS }} />
          {drawn.map((row, index) => (
            <tr key={first + index} style={{ height: ROW_PIXELS }}>
              <th scope="row">{first + index + 1}</th>
              {row.map((cell, column) => (
                <td
                  key={column}
                  title={cell.length > 30 ? cell : undefined}
                  className={described[column]?.profile.isNumeric ? "numeric" : undefined}
                >
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
});
