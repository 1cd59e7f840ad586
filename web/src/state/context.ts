import { createContext, useContext } from "react";
import type { Catalog, Edit, Message, Outline, ScriptObject, Source } from "../api";

/** What every pane of an open script shares. */
export interface Studio {
  catalog: Catalog;
  outline: Outline;
  source: Source;
  task: ScriptObject | undefined;
  selected: ScriptObject | undefined;
  problems: Message[];
  /** Changes when previews must be made again though the script has not changed. */
  epoch: string;
  /** Whether the user has let the selected object's previews query a database. */
  allowsQueries: boolean;
  allowQueries: () => void;
  select: (id: string | undefined) => void;
  /** `selects` is the object to select once the edits are made. */
  edit: (plan: (outline: Outline) => Edit[], options?: { typingIn?: string; selects?: string }) => void;
}

export const StudioContext = createContext<Studio | null>(null);

export function useStudio(): Studio {
  const studio = useContext(StudioContext);
  if (!studio) throw new Error("No script is open.");
  return studio;
}

export const concerns = (message: Message, object: ScriptObject): boolean =>
  message.id ? message.id === object.id : message.object === object.name;
