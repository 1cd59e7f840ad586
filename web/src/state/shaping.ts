// The rules of the column grid. Keep and Remove exclude one another, and both lists hold names as they are
// after aliases and the prefix, so a new alias carries its entry along.
import type { Column } from "../api";
import { sameName } from "../text";

export interface Shaping {
  aliases: string[];
  prefix: string;
  kept: string[];
  removed: string[];
}

const isAliasOf = (entry: string, { name }: Column) =>
  entry.includes("=") && sameName(entry.slice(0, entry.indexOf("=")), name);

const without = (names: string[], { shapedName }: Column) => names.filter((name) => !sameName(name, shapedName));

export function aliasOf({ aliases }: Shaping, column: Column): string {
  const entry = aliases.find((each) => isAliasOf(each, column));
  return entry?.slice(entry.indexOf("=") + 1).trim() ?? "";
}

/** From 1; 0 if the column is not in the list. */
export const placeIn = (names: string[], { shapedName }: Column): number =>
  names.findIndex((name) => sameName(name, shapedName)) + 1;

export function withAlias(shaping: Shaping, column: Column, typed: string): Shaping {
  const alias = typed.trim(),
    entries = alias ? [`${column.name}=${alias}`] : [];
  const aliases = shaping.aliases.some((entry) => isAliasOf(entry, column))
    ? shaping.aliases.flatMap((entry) => (isAliasOf(entry, column) ? entries : [entry]))
    : [...shaping.aliases, ...entries];
  const follow = (names: string[]) =>
    names.map((name) => (sameName(name, column.shapedName) ? alias || shaping.prefix + column.name : name));
  return { ...shaping, aliases, kept: follow(shaping.kept), removed: follow(shaping.removed) };
}

/** Place 0 takes the column out of the kept ones, and a place past the end puts it last. */
export function withKeepOrder(shaping: Shaping, column: Column, place: number): Shaping {
  const kept = without(shaping.kept, column);
  if (!place) return { ...shaping, kept };
  kept.splice(Math.min(place - 1, kept.length), 0, column.shapedName);
  return {
    ...shaping,
    kept: kept.filter((name) => name === column.shapedName || !shaping.removed.some((other) => sameName(other, name))),
    removed: [],
  };
}

export function withRemoved(shaping: Shaping, column: Column, isRemoved: boolean): Shaping {
  const removed = without(shaping.removed, column);
  return isRemoved ? { ...shaping, kept: [], removed: [...removed, column.shapedName] } : { ...shaping, removed };
}
