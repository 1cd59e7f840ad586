import { useEffect, useRef, useState } from "react";
import { type Body, call, type Message, messageOf, type RequestName, type Result } from "../api";

export interface Answer<T> {
  result?: T;
  messages: Message[];
  /** The rest is then that of the request before, so that a pane does not flicker. */
  isLoading: boolean;
}

const NOTHING = { messages: [], isLoading: false };

/** Asks again whenever `key` changes, once it has been still for `delayMs`. A null body asks nothing. */
export function useAnswer<Name extends RequestName>(
  name: Name,
  body: Body<Name> | null,
  key: string,
  delayMs = 0,
): Answer<Result<Name>> {
  const [state, setState] = useState<{ key?: string; result?: Result<Name>; messages: Message[] }>(NOTHING);
  const latest = useRef(body);
  latest.current = body;
  const isWanted = body !== null;

  useEffect(() => {
    if (!isWanted) return;
    const abort = new AbortController();
    const ask = async () => {
      const messages: Message[] = [];
      let result: Result<Name> | undefined;
      try {
        if (latest.current)
          result = await call(name, latest.current, ({ log }) => log && messages.push(log), abort.signal);
      } catch (error) {
        messages.push(messageOf(error));
      }
      if (!abort.signal.aborted) setState({ key, result, messages: messages.filter(({ level }) => level !== "info") });
    };
    const timer = setTimeout(ask, delayMs);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [name, key, delayMs, isWanted]);

  return isWanted ? { result: state.result, messages: state.messages, isLoading: state.key !== key } : NOTHING;
}
