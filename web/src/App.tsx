import { FilePlus2 } from "lucide-react";
import { useEffect, useState } from "react";
import { call, type Catalog, messageOf, UTF_8 } from "./api";
import { Files } from "./panes/Files";
import { Document } from "./state/document";
import { useAnswer } from "./state/useAnswer";
import { Dialog, NameDialog } from "./widgets/Dialog";
import { Brand, Empty, Toast } from "./widgets/parts";
import { Workspace } from "./Workspace";

const NEW_SCRIPT = `version "1";

object 'TSKL' "Main" { { "load" } };

object 'TASK' "load" {
};
`;

function Project({ catalog }: { catalog: Catalog }) {
  const [document, setDocument] = useState<Document>();
  const [isNaming, setNaming] = useState(false);
  const [afterLeaving, setAfterLeaving] = useState<() => void>();
  const [notice, setNotice] = useState("");
  const report = (error: unknown) => setNotice(messageOf(error).message);

  async function open(path: string) {
    setDocument(await Document.open(path));
    history.replaceState(null, "", `#${encodeURIComponent(path)}`);
  }

  async function create(name: string) {
    const path = name.endsWith(".int") ? name : `${name}.int`;
    const { isConflict } = await call("save", { path, text: NEW_SCRIPT, storage: UTF_8, version: "" });
    if (isConflict) throw new Error(`There is already a file named ${path}.`);
    await open(path);
  }

  async function leave(next: () => void) {
    await document?.settle();
    if (document?.read().isDirty) setAfterLeaving(() => next);
    else next();
  }

  useEffect(() => {
    const path = decodeURIComponent(location.hash.slice(1)) || catalog.script;
    if (path) open(path).catch(report);
  }, [catalog]);

  const onOpen = (path: string) => path !== document?.path && leave(() => open(path).catch(report));
  const onCreate = () => leave(() => setNaming(true));
  return (
    <>
      {document ? (
        <Workspace
          key={document.path}
          catalog={catalog}
          document={document}
          onOpen={onOpen}
          onCreate={onCreate}
          report={report}
        />
      ) : (
        <div className="shell">
          <header className="toolbar">
            <Brand project={catalog.project} />
          </header>
          <nav className="sidebar">
            <Files catalog={catalog} epoch="" onOpen={onOpen} onCreate={onCreate} />
          </nav>
          <main className="welcome">
            <Empty icon={<img src="icon.svg" alt="" width={52} />} title="Build a flow, and see its rows as you go">
              <p>Open a script from the list on the left, or start a new one.</p>
              <button className="primary" onClick={onCreate}>
                <FilePlus2 /> Create a script
              </button>
            </Empty>
          </main>
        </div>
      )}
      {isNaming && (
        <NameDialog title="New script" placeholder="nightly.int" onName={create} onClose={() => setNaming(false)} />
      )}
      {afterLeaving && (
        <Dialog title="Unsaved changes" onClose={() => setAfterLeaving(undefined)}>
          <p>{document?.path} has changes that are not saved.</p>
          <footer>
            <button
              className="danger"
              onClick={() => {
                setAfterLeaving(undefined);
                afterLeaving();
              }}
            >
              Discard them
            </button>
            <button className="primary" onClick={() => setAfterLeaving(undefined)}>
              Keep editing
            </button>
          </footer>
        </Dialog>
      )}
      {notice && <Toast text={notice} onClose={() => setNotice("")} />}
    </>
  );
}

export function App() {
  const { result: catalog, messages } = useAnswer("catalog", {}, "once");
  return catalog ? <Project catalog={catalog} /> : <Empty title={messages[0]?.message ?? ""} />;
}
