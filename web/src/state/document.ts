// The open script. Its text is the only state: every edit is made by the engine, which answers with new text.
// Changes wait in one queue, so each is worked out from the outline that the one before it left.
import { call, type Edit, type Opened, type Outline, type Source, type Storage } from "../api";

export interface Snapshot {
  outline: Outline;
  storage: Storage;
  isDirty: boolean;
  canUndo: boolean;
  canRedo: boolean;
}

const MOST_UNDO_STEPS = 500;
const PAUSE_MS = 1500; // typing without a longer pause is undone as one step

export class Document {
  private past: Outline[] = [];
  private future: Outline[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private listeners = new Set<() => void>();
  private typing = { place: "", at: 0 };
  private typedText = "";
  private snapshot: Snapshot;

  private constructor(
    readonly path: string,
    private saved: Opened,
    outline: Outline,
  ) {
    this.snapshot = this.describe(outline);
  }

  static async open(path: string): Promise<Document> {
    const opened = await call("open", { path });
    return new Document(path, opened, await call("outline", { path, ...opened }));
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  read = (): Snapshot => this.snapshot;

  source(): Source {
    return { path: this.path, text: this.snapshot.outline.text, storage: this.saved.storage };
  }

  /** `typingIn` names the field, if the edit comes from a keystroke. */
  edit(plan: (outline: Outline) => Edit[], typingIn = ""): Promise<void> {
    return this.enqueue(async () => {
      const edits = plan(this.snapshot.outline);
      if (edits.length) this.advance(await call("outline", { ...this.source(), edits }), typingIn);
    });
  }

  type(text: string): Promise<void> {
    this.typedText = text;
    return this.enqueue(async () => {
      if (text !== this.typedText) return;
      try {
        this.advance(await call("outline", { ...this.source(), text }), "text");
      } catch (error) {
        this.advance({ text, isParsed: false, hasDirectives: false, objects: [] }, "text");
        throw error;
      }
    });
  }

  undo = (): Promise<void> => this.enqueue(() => this.travel(this.past, this.future));
  redo = (): Promise<void> => this.enqueue(() => this.travel(this.future, this.past));

  /** If the file has changed on disk, writes nothing and gives its version; quoting that overwrites it. */
  save(overwrites?: string): Promise<string | null> {
    return this.enqueue(async () => {
      const source = this.source();
      const { isConflict, version } = await call("save", { ...source, version: overwrites ?? this.saved.version });
      if (isConflict) return version;
      this.saved = { ...this.saved, text: source.text, version };
      this.show(this.snapshot.outline);
      return null;
    });
  }

  /** Takes what is on disk, as a step that can be undone. */
  reload(): Promise<void> {
    return this.enqueue(async () => {
      const opened = await call("open", { path: this.path });
      const outline = await call("outline", { path: this.path, ...opened });
      this.saved = opened;
      this.advance(outline, "");
    });
  }

  /** Resolves when the changes so far have been made. */
  settle(): Promise<void> {
    return this.enqueue(() => undefined);
  }

  private enqueue<T>(step: () => T | Promise<T>): Promise<T> {
    const done = this.queue.then(step);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private advance(outline: Outline, place: string): void {
    if (outline.text !== this.snapshot.outline.text) {
      const continues = place && place === this.typing.place && Date.now() - this.typing.at < PAUSE_MS;
      if (!continues) this.past = [...this.past.slice(1 - MOST_UNDO_STEPS), this.snapshot.outline];
      this.future = [];
      this.typing = { place, at: Date.now() };
    }
    this.show(outline);
  }

  private travel(from: Outline[], to: Outline[]): void {
    const outline = from.pop();
    if (!outline) return;
    to.push(this.snapshot.outline);
    this.typing.place = "";
    this.show(outline);
  }

  private describe(outline: Outline): Snapshot {
    return {
      outline,
      storage: this.saved.storage,
      isDirty: outline.text !== this.saved.text,
      canUndo: this.past.length > 0,
      canRedo: this.future.length > 0,
    };
  }

  private show(outline: Outline): void {
    this.snapshot = this.describe(outline);
    this.listeners.forEach((listener) => listener());
  }
}
