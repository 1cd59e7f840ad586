import { CircleAlert, type LucideIcon, X } from "lucide-react";
import { type PointerEvent, type ReactNode, useEffect } from "react";
import { sentence } from "../text";

export function Brand({ project, children }: { project: string; children?: ReactNode }) {
  return (
    <div className="brand">
      <img src="icon.svg" alt="" width={22} />
      <strong>Penstock</strong>
      <span className="muted">{project}</span>
      {children}
    </div>
  );
}

export function Empty({ icon, title, children }: { icon?: ReactNode; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      {icon}
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function IconButton({
  icon: Icon,
  label,
  keys,
  onClick,
  disabled,
}: {
  icon: LucideIcon;
  label: string;
  keys?: string;
  onClick: () => void;
  disabled?: boolean;
}) {
  return (
    <button
      type="button"
      className="icon"
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      disabled={disabled}
      onClick={() => onClick()}
    >
      <Icon />
    </button>
  );
}

export function Section({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <header className="heading">
        <h3>{title}</h3>
        {action}
      </header>
      {children}
    </section>
  );
}

const TOAST_MS = 10000;

export function Toast({ text, onClose }: { text: string; onClose: () => void }) {
  useEffect(() => {
    const timer = setTimeout(onClose, TOAST_MS);
    return () => clearTimeout(timer);
  });
  return (
    <div className="toast" role="alert">
      <CircleAlert />
      <span>{sentence(text)}</span>
      <IconButton icon={X} label="Dismiss" onClick={onClose} />
    </div>
  );
}

const SMALLEST_PANE = 140;

/** Sizes the pane below it, or to its right. */
export function Splitter({ axis, size, onSize }: { axis: "x" | "y"; size: number; onSize: (size: number) => void }) {
  function drag(event: PointerEvent<HTMLDivElement>) {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const [whole, at] = axis === "x" ? [window.innerWidth, event.clientX] : [window.innerHeight, event.clientY];
    onSize(Math.min(Math.max(whole - at, SMALLEST_PANE), whole * 0.7));
  }
  return (
    <div
      className={`splitter ${axis}`}
      role="separator"
      aria-valuenow={size}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
    />
  );
}
