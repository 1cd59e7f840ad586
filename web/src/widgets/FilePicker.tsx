import { CornerLeftUp, File, Folder } from "lucide-react";
import { useState } from "react";
import type { Entry } from "../api";
import { useStudio } from "../state/context";
import { useAnswer } from "../state/useAnswer";
import { folderOf, join, relativeTo, sentence, size, stringOf } from "../text";
import { Dialog } from "./Dialog";

export const foldersFirst = (entries: Entry[] = []): Entry[] =>
  [...entries].sort(
    (a, b) => Number(b.isFolder) - Number(a.isFolder) || a.name.localeCompare(b.name, "en", { numeric: true }),
  );

interface Props {
  /** Browses the selected object's server, and not the project. */
  isRemote: boolean;
  picksFolder: boolean;
  /** What the field holds; browsing starts beside it. */
  current: string;
  onPick: (spelling: string) => void;
  onClose: () => void;
}

export function FilePicker({ isRemote, picksFolder, current, onPick, onClose }: Props) {
  const { source, selected } = useStudio();
  const start = isRemote ? stringOf(selected?.values.directory) : folderOf(source.path);
  const [folder, setFolder] = useState(
    !picksFolder && /^\w[\w ./*?-]*$/.test(current) ? folderOf(join(start, current)) : start,
  );
  const [name, setName] = useState("");
  const local = useAnswer("list", isRemote ? null : { path: folder }, folder);
  const remote = useAnswer(
    "remote",
    isRemote && selected ? { ...source, id: selected.id, directory: folder || (start && ".") } : null,
    folder,
  );
  const { result, messages, isLoading } = isRemote ? remote : local;

  function pick(chosen: string) {
    const path = picksFolder ? folder : join(folder, chosen);
    onPick(
      !isRemote
        ? relativeTo(source.path, path)
        : picksFolder || (path.startsWith("/") && !path.startsWith(join(start, "")))
          ? path
          : relativeTo(join(start, "file"), path),
    );
    onClose();
  }

  return (
    <Dialog
      title={`Choose a ${picksFolder ? "folder" : "file"}${isRemote ? " on the server" : ""}`}
      className="picker"
      onClose={onClose}
    >
      <p className="muted">
        <Folder /> {folder || (isRemote ? "The login's folder" : "The project")}
      </p>
      <div className="choices">
        {folder && folder !== "/" && (
          <button className="row" onClick={() => setFolder(folderOf(folder))}>
            <CornerLeftUp />
            <span>Up</span>
          </button>
        )}
        {isLoading ? (
          <p className="muted">Listing…</p>
        ) : (
          foldersFirst(result).map((entry) => (
            <button
              key={entry.name}
              className="row"
              aria-current={entry.name === name}
              disabled={picksFolder && !entry.isFolder}
              onClick={() => (entry.isFolder ? setFolder(join(folder, entry.name)) : setName(entry.name))}
              onDoubleClick={() => entry.isFolder || pick(entry.name)}
            >
              {entry.isFolder ? <Folder /> : <File />}
              <span>{entry.name}</span>
              {!entry.isFolder && entry.bytes !== undefined && <small>{size(entry.bytes)}</small>}
            </button>
          ))
        )}
        {!isLoading &&
          messages.map(({ message }, index) => (
            <p key={index} className="fault error">
              {sentence(message)}
            </p>
          ))}
      </div>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          pick(name);
        }}
      >
        <footer>
          {!picksFolder && (
            <input
              aria-label="File name"
              placeholder="A name or, for a starname, a pattern such as *.csv"
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          )}
          <button className="primary" disabled={!picksFolder && !name}>
            {picksFolder ? "Choose this folder" : "Choose"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
