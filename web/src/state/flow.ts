// A task's flow as the outline's links describe it, and the edits behind each gesture on it.
import type { Attribute, Catalog, Edit, Link, ObjectType, Outline, ScriptObject, Value, Values } from "../api";
import { sameName } from "../text";

export const MAIN = "TSKL:Main";

const LISTED_UNDER: Record<string, string> = { INPT: "inputs", DICT: "inputs", PROC: "processes", OUTP: "output" };

export const isInFlows = ({ kind }: { kind: string }): boolean => kind in LISTED_UNDER;

export const find = (outline: Outline, id: string | undefined): ScriptObject | undefined =>
  outline.objects.find((object) => object.id === id);

export const ofKind = (outline: Outline, kind: string): ScriptObject[] =>
  outline.objects.filter((object) => object.kind === kind);

export const typeOf = (catalog: Catalog, object: ScriptObject): ObjectType | undefined =>
  catalog.types.find(({ kind, name }) => kind === object.kind && name === object.type);

export const knows = (type: ObjectType | undefined, attribute: string): boolean =>
  type?.attributes.some(({ name }) => name === attribute) ?? false;

export const givesRows = (type: ObjectType | undefined): boolean =>
  type !== undefined && ["INPT", "PROC"].includes(type.kind) && !type.isAction;

/** An output has rows to show, though it gives none. */
export const hasRows = (catalog: Catalog, object: ScriptObject): boolean =>
  ["INPT", "PROC", "OUTP"].includes(object.kind) && !typeOf(catalog, object)?.isAction;

/** Where a connection drawn to an object of this type goes. */
export function mainLink(type: ObjectType | undefined): Attribute | undefined {
  const links = type?.attributes.filter(({ isLink }) => isLink) ?? [];
  return links.find(({ isRequired }) => isRequired) ?? links[0];
}

export function stringsOf(value: Value | undefined): string[] {
  return typeof value === "string" ? [value] : Array.isArray(value) ? value.flatMap(stringsOf) : [];
}

/** Scripts give `filename` or `output` one string, and `filenames` an array. */
export function listValue(attribute: string, items: string[]): Value | null {
  return items.length === 1 && !attribute.endsWith("s") ? (items[0] ?? null) : items.length ? items : null;
}

export const set = (id: string, attribute: string, value: Value | null): Edit => ({ op: "set", id, attribute, value });

/** The objects, and all that they take rows or a dictionary from. */
export function withUpstream(outline: Outline, starts: ScriptObject[]): ScriptObject[] {
  const byId = new Map(outline.objects.filter(isInFlows).map((object) => [object.id, object]));
  const reached = new Set(starts);
  for (const object of reached)
    for (const { target } of object.links) {
      const source = byId.get(target);
      if (source) reached.add(source);
    }
  return [...reached];
}

/** The task's objects, and those of no task, which are shown beside every task so that none is out of reach. */
export function flowOf(
  outline: Outline,
  task: ScriptObject | undefined,
): { objects: ScriptObject[]; strays: Set<string> } {
  const used = new Set(withUpstream(outline, ofKind(outline, "TASK")));
  const strays = outline.objects.filter((object) => isInFlows(object) && !used.has(object));
  const shown = new Set(withUpstream(outline, task ? [task, ...strays] : strays));
  return {
    objects: outline.objects.filter((object) => isInFlows(object) && shown.has(object)),
    strays: new Set(strays.map(({ id }) => id)),
  };
}

/** Changes just when the object's rows could. */
export function fingerprint(outline: Outline, object: ScriptObject | undefined): string {
  const parts = object
    ? [...withUpstream(outline, [object]), ...ofKind(outline, "PARM"), ...ofKind(outline, "TASK")]
    : [];
  return JSON.stringify(parts.map(({ id, values }) => [id, values]));
}

export function freeName(outline: Outline, wanted: string): string {
  let name = wanted;
  for (let number = 2; outline.objects.some((object) => sameName(object.name, name)); number++)
    name = `${wanted} ${number}`;
  return name;
}

export function append(owner: ScriptObject, attribute: string, ...names: string[]): Edit {
  return set(owner.id, attribute, listValue(attribute, [...stringsOf(owner.values[attribute]), ...names]));
}

export const hasOutput = (task: ScriptObject): boolean => stringsOf(task.values.output).some(Boolean);

/** Lists in the task those of the objects that it lacks. */
function enlist(task: ScriptObject | undefined, objects: Pick<ScriptObject, "id" | "kind" | "name">[]): Edit[] {
  if (!task) return [];
  const missing = objects.filter(
    ({ id, kind }) => !task.links.some(({ target }) => target === id) && !(kind === "OUTP" && hasOutput(task)),
  );
  return [...new Set(Object.values(LISTED_UNDER))].flatMap((list) => {
    const names = missing.filter(({ kind }) => LISTED_UNDER[kind] === list).map(({ name }) => name);
    return names.length ? [append(task, list, ...names)] : [];
  });
}

export function connect(
  catalog: Catalog,
  outline: Outline,
  taskId: string | undefined,
  sourceId: string,
  targetId: string,
): Edit[] {
  const source = find(outline, sourceId),
    target = find(outline, targetId);
  const attribute = target && mainLink(typeOf(catalog, target));
  if (!source || !target || !attribute) return [];
  const link =
    attribute.type === "strings"
      ? append(target, attribute.name, source.name)
      : set(target.id, attribute.name, source.name);
  return [link, ...enlist(find(outline, taskId), withUpstream(outline, [source, target]))];
}

export function disconnect(consumer: ScriptObject, link: Link): Edit {
  const names = stringsOf(consumer.values[link.attribute]);
  const at = names.indexOf(link.written);
  return set(
    consumer.id,
    link.attribute,
    listValue(
      link.attribute,
      names.filter((_, index) => index !== at),
    ),
  );
}

/** Has those of the consumers that read `source` read the object called `name` instead. */
function redirect(consumers: ScriptObject[], source: ScriptObject, name: string): Edit[] {
  return consumers.flatMap((consumer) =>
    consumer.links
      .filter(({ target, givesRows }) => givesRows && target === source.id)
      .map(({ attribute, written }) =>
        set(
          consumer.id,
          attribute,
          listValue(
            attribute,
            stringsOf(consumer.values[attribute]).map((each) => (each === written ? name : each)),
          ),
        ),
      ),
  );
}

export function create(kind: string, name: string, values: Values): Edit[] {
  const id = `${kind}:${name}`;
  return [{ op: "add", id }, ...Object.entries(values).map(([attribute, value]) => set(id, attribute, value))];
}

export const selectorOf = (type: ObjectType): Values => (type.selector ? { [type.selector]: type.name } : {});

/** A new object reads `after`, and a process takes its place in the task's flow. */
export function add(
  outline: Outline,
  taskId: string | undefined,
  type: ObjectType,
  name: string,
  values: Values,
  after?: ScriptObject,
): Edit[] {
  const task = find(outline, taskId),
    link = mainLink(type);
  const source = link?.isRequired ? after : undefined;
  const input = source && link ? { [link.name]: link.type === "strings" ? [source.name] : source.name } : {};
  const added = { id: `${type.kind}:${name}`, kind: type.kind, name };
  return [
    ...create(type.kind, name, { ...selectorOf(type), ...input, ...values }),
    ...(source && givesRows(type) ? redirect(flowOf(outline, task).objects, source, name) : []),
    ...enlist(task, [...withUpstream(outline, source ? [source] : []), added]),
  ];
}

/** Deleting a process with one input closes the gap. */
export function remove(outline: Outline, id: string): Edit[] {
  const object = find(outline, id);
  if (!object) return [];
  const [first, ...others] = object.links.filter((link) => link.givesRows);
  const source = object.kind === "PROC" && !others.length ? find(outline, first?.target) : undefined;
  return [...(source ? redirect(outline.objects, object, source.name) : []), { op: "delete", id }];
}

/** Reading a file of the project: the input type that its extension suggests, and the attribute that names it. */
export function readerOf(catalog: Catalog, path: string): { type: ObjectType; values: Values } | undefined {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const named = (wanted: string) => catalog.types.find(({ kind, name }) => kind === "INPT" && name === wanted);
  const type = named({ xlsx: "excel", mdl: "model" }[extension] ?? extension) ?? named("filein");
  const attribute = type?.attributes.find(({ isPath }) => isPath);
  const fileType = type?.attributes
    .find(({ name }) => name === "file_type")
    ?.choices?.find((choice) => sameName(choice, extension));
  return type && attribute && { type, values: { [attribute.name]: path, ...(fileType && { file_type: fileType }) } };
}

/** The inputs that would query a database to give the object its rows. */
export function queriesBehind(catalog: Catalog, outline: Outline, object: ScriptObject | undefined): ScriptObject[] {
  return withUpstream(outline, object ? [object] : []).filter(
    (each) => each.kind === "INPT" && knows(typeOf(catalog, each), "connect_string"),
  );
}

export const isRecord = (value: Value | undefined): value is Values =>
  typeof value === "object" && !Array.isArray(value);

/** The blocks of an attribute that takes several. */
export function blocksOf(value: Value | undefined): Value[] {
  return value === undefined
    ? []
    : Array.isArray(value)
      ? value.flatMap((item) => (Array.isArray(item) && !item.length ? [{}] : blocksOf(item)))
      : [value];
}

export function parameterNames(outline: Outline): string[] {
  return ofKind(outline, "PARM")
    .flatMap(({ values }) => blocksOf(values.parms).filter(isRecord))
    .flatMap(({ name }) => stringsOf(name))
    .filter(Boolean);
}
