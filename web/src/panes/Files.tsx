// The project's files. A script opens, and any other file shows its rows.
import { ChevronDown, ChevronRight, File, FileCode2, Plus } from "lucide-react";
import { useState } from "react";
import type { Catalog } from "../api";
import { useAnswer } from "../state/useAnswer";
import { join, size } from "../text";
import { Dialog } from "../widgets/Dialog";
import { Faults } from "../widgets/fields";
import { foldersFirst } from "../widgets/FilePicker";
import { IconButton, Section } from "../widgets/parts";
import { FilePreview } from "./PreviewPane";

interface TreeProps {
  epoch: string;
  current?: string;
  onFile: (path: string) => void;
}

const isScript = (path: string) => /\.int$/i.test(path);

function Subfolder({ path, name, ...tree }: TreeProps & { path: string; name: string }) {
  const [isOpen, setOpen] = useState(tree.current?.startsWith(`${path}/`) ?? false);
  return (
    <>
      <button className="row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        <span>{name}</span>
      </button>
      {isOpen && (
        <div className="branch">
          <Listing folder={path} {...tree} />
        </div>
      )}
    </>
  );
}

function Listing({ folder, ...tree }: TreeProps & { folder: string }) {
  const { result, messages } = useAnswer("list", { path: folder }, tree.epoch);
  return (
    <>
      {foldersFirst(result).map(({ name, isFolder, bytes }) => {
        const path = join(folder, name);
        return isFolder ? (
          <Subfolder key={name} path={path} name={name} {...tree} />
        ) : (
          <button
            key={name}
            className="row"
            title={name}
            aria-current={path === tree.current}
            onClick={() => tree.onFile(path)}
          >
            {isScript(name) ? <FileCode2 className="accent" /> : <File />}
            <span>{name}</span>
            {!isScript(name) && <small>{size(bytes ?? 0)}</small>}
          </button>
        );
      })}
      {result?.length === 0 && <p className="muted">No files</p>}
      <Faults problems={messages} />
    </>
  );
}

interface Props {
  catalog: Catalog;
  epoch: string;
  current?: string;
  onOpen: (path: string) => void;
  onCreate: () => void;
  onAdd?: (path: string) => void;
}

export function Files({ catalog, epoch, current, onOpen, onCreate, onAdd }: Props) {
  const [shown, setShown] = useState<string>();
  return (
    <Section title="Files" action={<IconButton icon={Plus} label="New script" onClick={onCreate} />}>
      <Listing
        folder=""
        epoch={epoch}
        current={current}
        onFile={(path) => (isScript(path) ? onOpen(path) : setShown(path))}
      />
      {shown && (
        <Dialog title={shown} className="viewer" onClose={() => setShown(undefined)}>
          <FilePreview catalog={catalog} path={shown} />
          {onAdd && (
            <footer>
              <button
                className="primary"
                onClick={() => {
                  setShown(undefined);
                  onAdd(shown);
                }}
              >
                <Plus /> Add as an input
              </button>
            </footer>
          )}
        </Dialog>
      )}
    </Section>
  );
}
