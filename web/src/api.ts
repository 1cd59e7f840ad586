// The server's requests and their shapes; see src/studio/request.h. Addresses are relative, so each carries the token.

export type Value = string | Value[] | Values;
export interface Values {
  [attribute: string]: Value;
}

export interface Attribute {
  name: string;
  type: "string" | "integer" | "boolean" | "choice" | "encoding" | "strings" | "nested" | "object" | "objects";
  help?: string;
  label?: string;
  fallback?: string;
  choices?: string[];
  members?: Attribute[];
  isRequired: boolean;
  isPath: boolean;
  isLink: boolean;
  isFormula: boolean;
  isCommand: boolean;
  isSecret: boolean;
}

export interface ObjectType {
  kind: string;
  name: string;
  help: string;
  selector?: string;
  isAction?: boolean;
  attributes: Attribute[];
}

export interface FormulaFunction {
  name: string;
  usage: string | null;
  help: string | null;
}

export interface Catalog {
  project: string;
  script: string | null;
  types: ObjectType[];
  functions: Record<string, FormulaFunction[]>;
}

export interface Link {
  attribute: string;
  written: string;
  target: string;
  givesRows: boolean;
}

export interface ScriptObject {
  id: string;
  kind: string;
  name: string;
  type: string;
  values: Values;
  links: Link[];
}

export interface Outline {
  text: string;
  isParsed: boolean;
  hasDirectives: boolean;
  objects: ScriptObject[];
}

export type Edit =
  | { op: "set"; id: string; attribute: string; value: Value | null }
  | { op: "add" | "delete"; id: string }
  | { op: "rename"; id: string; name: string };

export interface Message {
  level: "info" | "warning" | "error";
  message: string;
  task?: string;
  /** The object that the engine blames, by name; `id` is the one whose text holds the fault. */
  object?: string;
  id?: string;
  path?: (string | number)[];
  line?: number;
  column?: number;
  place?: string;
}

export interface Storage {
  encoding: string;
  signed: boolean;
}
export interface Opened {
  text: string;
  storage: Storage;
  version: string;
}
export interface Source {
  path: string;
  text: string;
  storage: Storage;
  parameters?: Record<string, string>;
  edits?: Edit[];
}
export interface Entry {
  name: string;
  isFolder: boolean;
  bytes?: number;
}
export interface Counts {
  task: string;
  rows: Record<string, number>;
  readBytes: number;
  expectedBytes: number;
}
export interface Column {
  name: string;
  shapedName: string;
}

type PreviewState = "done" | "failed" | "needsPermission";
export interface Preview {
  state: PreviewState;
  columns: string[];
  rows: string[][];
  hasMore: boolean;
  inputRowLimit: number;
}

interface Requests {
  catalog: [object, Catalog];
  list: [{ path: string }, Entry[]];
  open: [{ path: string }, Opened];
  save: [Source & { version: string }, { isConflict: boolean; version: string }];
  outline: [Source, Outline];
  check: [Source & { task?: string; objects: string[] }, object];
  remote: [Source & { id: string; directory: string }, Entry[]];
  preview: [Source & { id: string; allowsQueries: boolean; readsAll: boolean }, Preview];
  columns: [
    Source & { id: string; allowsQueries: boolean; aliases?: string[]; prefix?: string },
    { state: PreviewState; columns: Column[] },
  ];
  run: [Source & { id: string }, { cancelled?: boolean; hasFailed?: boolean; setAside?: number }];
  cancel: [object, object];
}

export type RequestName = keyof Requests;
export type Body<Name extends RequestName> = Requests[Name][0];
export type Result<Name extends RequestName> = Requests[Name][1];

export interface Event {
  log?: Message;
  counts?: Counts;
  output?: string;
}

class EngineError extends Error {
  constructor(readonly problem: Message) {
    super(problem.message);
  }
}

export function messageOf(error: unknown): Message {
  if (error instanceof EngineError) return { ...error.problem, level: "error" };
  if (error instanceof TypeError) return { level: "error", message: "The studio's server cannot be reached." };
  return { level: "error", message: error instanceof Error ? error.message : String(error) };
}

async function* linesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}

/** Resolves when the child that answers has ended. Aborting ends it early. */
export async function call<Name extends RequestName>(
  name: Name,
  body: Body<Name>,
  onEvent?: (event: Event) => void,
  signal?: AbortSignal,
): Promise<Result<Name>> {
  const response = await fetch(name, { method: "POST", body: JSON.stringify(body), signal });
  if (!response.ok || !response.body) throw new Error((await response.text()).trim());
  let result: Result<Name> | undefined, error: Message | undefined;
  for await (const line of linesOf(response.body)) {
    const event = JSON.parse(line) as Event & { result?: Result<Name>; error?: Message };
    result ??= event.result;
    error ??= event.error;
    onEvent?.(event);
  }
  if (result) return result;
  throw error ? new EngineError(error) : new Error("The server gave no answer.");
}

export const UTF_8: Storage = { encoding: "utf-8", signed: false };
