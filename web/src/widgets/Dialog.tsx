import { X } from "lucide-react";
import { type FormEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { messageOf } from "../api";
import { sentence } from "../text";
import { IconButton } from "./parts";

export function Dialog({
  title,
  className,
  onClose,
  children,
}: {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector("input")?.focus();
    return () => dialog?.close(); // gives the focus back
  }, []);
  return (
    <dialog
      ref={ref}
      className={className}
      aria-label={title}
      onCancel={onClose}
      onMouseDown={({ target }) => target === ref.current && onClose()}
    >
      <div className="sheet">
        <header>
          <h2>{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </header>
        {children}
      </div>
    </dialog>
  );
}

export function NameDialog({
  title,
  placeholder,
  onName,
  onClose,
}: {
  title: string;
  placeholder: string;
  onName: (name: string) => Promise<void>;
  onClose: () => void;
}) {
  const [name, setName] = useState("");
  const [fault, setFault] = useState("");
  function submit(event: FormEvent) {
    event.preventDefault();
    onName(name.trim()).then(onClose, (error) => setFault(messageOf(error).message));
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <input
          aria-label="Name"
          placeholder={placeholder}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        {fault && <p className="fault error">{sentence(fault)}</p>}
        <footer>
          <button className="primary" disabled={!name.trim()}>
            Create
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
