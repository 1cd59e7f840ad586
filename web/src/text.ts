// Small pieces of wording, and paths within the project.

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const sameName = (a: string, b: string): boolean => a.trim().toLowerCase() === b.trim().toLowerCase();

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export const join = (folder: string, name: string): string =>
  folder && !folder.endsWith("/") ? `${folder}/${name}` : folder + name;

export const folderOf = (path: string): string =>
  path.slice(0, Math.max(path.lastIndexOf("/"), path.startsWith("/") ? 1 : 0));

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** A file of the project as the script would spell it. */
export function relativeTo(script: string, path: string): string {
  const from = script.split("/").slice(0, -1),
    to = path.split("/");
  while (from.length && from[0] === to[0]) {
    from.shift();
    to.shift();
  }
  return [...from.map(() => ".."), ...to].join("/") || ".";
}

export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");
