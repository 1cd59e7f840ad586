import { useState } from "react";
import { call, type Counts, type Event, type Message, messageOf, type Source } from "../api";

const MOST_MESSAGES = 5000; // an iteration can log without end

export interface RunState {
  status: "none" | "running" | "done" | "failed" | "cancelled";
  /** The script that ran, since its counts mean nothing for another. */
  text: string;
  startedAt: number;
  seconds: number;
  messages: Message[];
  counts: Record<string, Counts>;
  latest?: Counts;
  setAside: number;
}

const NO_RUN: RunState = { status: "none", text: "", startedAt: 0, seconds: 0, messages: [], counts: {}, setAside: 0 };

function withEvent(state: RunState, { log, output, counts }: Event): RunState {
  if (counts) return { ...state, latest: counts, counts: { ...state.counts, [counts.task]: counts } };
  const message: Message | undefined = output ? { level: "info", message: output.trimEnd() } : log;
  return message ? { ...state, messages: [...state.messages.slice(1 - MOST_MESSAGES), message] } : state;
}

export function useRun(): [RunState, (source: Source, id: string) => Promise<void>] {
  const [state, setState] = useState(NO_RUN);

  async function start(source: Source, id: string) {
    const startedAt = Date.now();
    const note = (event: Event) => setState((old) => withEvent(old, event));
    const end = (status: RunState["status"], setAside = 0) =>
      setState((old) => ({ ...old, status, setAside, seconds: (Date.now() - startedAt) / 1000 }));
    setState({ ...NO_RUN, status: "running", text: source.text, startedAt });
    try {
      const { cancelled, hasFailed, setAside } = await call("run", { ...source, id }, note);
      if (cancelled) note({ log: { level: "warning", message: "The run was cancelled." } });
      end(cancelled ? "cancelled" : hasFailed ? "failed" : "done", setAside);
    } catch (error) {
      note({ log: messageOf(error) });
      end("failed");
    }
  }

  return [state, start];
}
