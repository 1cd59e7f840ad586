// A task's flow as a graph. The layout is always computed, so a script holds no positions.
import dagre from "@dagrejs/dagre";
import {
  Background,
  type Edge,
  Handle,
  type Node,
  type NodeProps,
  Panel,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  useStore,
  useStoreApi,
} from "@xyflow/react";
import { Maximize, Minus, Plus, Workflow } from "lucide-react";
import { type KeyboardEvent, useEffect, useMemo, useState } from "react";
import type { Counts, Link, Message, ScriptObject } from "../api";
import { concerns, useStudio } from "../state/context";
import * as flow from "../state/flow";
import { count } from "../text";
import { Empty, IconButton } from "../widgets/parts";
import { TypeIcon } from "../widgets/TypeIcon";

interface Props {
  graph: ReturnType<typeof flow.flowOf>;
  counts: Counts | undefined;
  isFlowing: boolean;
  onAdd: () => void;
}

type ObjectNode = Node<{ object: ScriptObject; problems: Message[]; isStray: boolean }>;
type LinkEdge = Edge<{ consumer: ScriptObject; link: Link }>;

const BOX = { width: 100, height: 80 };
const MARGIN = 12;
const FIT = { padding: 0.06, maxZoom: 1, minZoom: 0.55 };

function ObjectBox({ data: { object, problems, isStray } }: NodeProps<ObjectNode>) {
  const type = flow.typeOf(useStudio().catalog, object);
  const level = problems.some((problem) => problem.level === "error") ? "error" : "warning";
  return (
    <div className={`box${isStray ? " stray" : ""}`} title={object.name}>
      <Handle
        type="target"
        position={Position.Left}
        isConnectable={flow.mainLink(type) !== undefined}
        className={object.kind === "INPT" ? "minor" : ""}
      />
      <TypeIcon kind={object.kind} type={object.type} />
      <span>
        <strong>{object.name}</strong>
        <small>
          {object.type}
          {isStray && ", no task"}
        </small>
      </span>
      {problems.length > 0 && (
        <b className={`badge ${level}`} title={problems.map(({ message }) => message).join("\n")}>
          {problems.length}
        </b>
      )}
      <Handle type="source" position={Position.Right} isConnectable={flow.givesRows(type)} />
    </div>
  );
}

const NODE_TYPES = { default: ObjectBox };

/** `shape` is the JSON of the ids and the pairs that are linked. */
function layOut(shape: string): Map<string, { x: number; y: number }> {
  const [ids, pairs] = JSON.parse(shape) as [string[], [string, string][]];
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 24, ranksep: 82 });
  ids.forEach((id) => graph.setNode(id, { ...BOX }));
  pairs.forEach(([source, target]) => graph.setEdge(source, target, {}));
  dagre.layout(graph);
  return new Map(ids.map((id) => [id, { x: graph.node(id).x, y: graph.node(id).y }]));
}

function Graph({ graph: { objects, strays }, counts, isFlowing, onAdd }: Props) {
  const { catalog, outline, task, selected, problems, select, edit } = useStudio();
  const { fitView, setViewport, zoomIn, zoomOut } = useReactFlow();
  const store = useStoreApi();
  const [edgeId, setEdgeId] = useState<string>();
  const area = useStore(({ width, height }) => `${width}x${height}`);

  const byId = new Map(objects.map((object) => [object.id, object]));
  const edges: LinkEdge[] = objects.flatMap((consumer) =>
    consumer.links.flatMap((link, index) => {
      const source = byId.get(link.target),
        id = `${index}:${consumer.id}`;
      if (!source) return [];
      const isMain = consumer.kind !== "INPT" && link.attribute === flow.mainLink(flow.typeOf(catalog, consumer))?.name;
      const rows = link.givesRows ? counts?.rows[source.name] : undefined;
      return {
        id,
        source: source.id,
        target: consumer.id,
        data: { consumer, link },
        selected: id === edgeId,
        animated: isFlowing && link.givesRows,
        className: isMain ? "" : "aside",
        label: rows?.toLocaleString("en"),
        labelBgPadding: [5, 2],
        labelBgBorderRadius: 8,
        ariaLabel: `${source.name} to ${consumer.name}${rows === undefined ? "" : `, ${count(rows, "row")}`}`,
      };
    }),
  );

  const shape = JSON.stringify([objects.map(({ id }) => id), edges.map(({ source, target }) => [source, target])]);
  const positions = useMemo(() => layOut(shape), [shape]);
  const nodes: ObjectNode[] = objects.map((object) => ({
    id: object.id,
    ...BOX,
    measured: BOX,
    position: positions.get(object.id) ?? { x: 0, y: 0 },
    selected: object === selected,
    ariaLabel: object.name,
    data: { object, isStray: strays.has(object.id), problems: problems.filter((problem) => concerns(problem, object)) },
  }));

  // A flow too large to fit legibly is moved as far as needed to keep the selected object in view.
  const focus = selected && positions.get(selected.id);
  const [lastFit, setLastFit] = useState({});
  useEffect(() => void fitView(FIT).then(() => setLastFit({})), [fitView, shape, area]);
  useEffect(() => {
    const {
      transform: [x, y, zoom],
      width,
      height,
    } = store.getState();
    if (!focus || !width) return;
    const shift = (start: number, length: number, room: number) =>
      Math.max(MARGIN - start, 0) + Math.min(room - MARGIN - start - length, 0);
    const [dx, dy] = [
      shift(x + focus.x * zoom, BOX.width * zoom, width),
      shift(y + focus.y * zoom, BOX.height * zoom, height),
    ];
    if (dx || dy) void setViewport({ x: x + dx, y: y + dy, zoom });
  }, [focus, lastFit, store, setViewport]);

  function pick(nodeId?: string, pickedEdgeId?: string) {
    select(nodeId);
    setEdgeId(pickedEdgeId);
  }

  function step(key: string): string | undefined {
    const from = selected && positions.get(selected.id);
    if (!from) return objects[0]?.id;
    if (key === "ArrowLeft") return edges.find(({ target }) => target === selected.id)?.source;
    if (key === "ArrowRight") return edges.find(({ source }) => source === selected.id)?.target;
    const distance = ({ position: { x, y } }: ObjectNode) => Math.hypot(x - from.x, y - from.y);
    return nodes
      .filter(({ position: { y } }) => (key === "ArrowUp" ? y < from.y : y > from.y))
      .sort((a, b) => distance(a) - distance(b))[0]?.id;
  }

  function onKeyDown(event: KeyboardEvent) {
    const link = edges.find(({ id }) => id === edgeId)?.data;
    if (event.key.startsWith("Arrow")) pick(step(event.key) ?? selected?.id);
    if (event.key === "Escape") pick();
    if (event.key !== "Delete" && event.key !== "Backspace") return;
    if (selected && byId.has(selected.id)) edit((latest) => flow.remove(latest, selected.id));
    else if (link) edit(() => [flow.disconnect(link.consumer, link.link)]);
    pick();
    (event.currentTarget as HTMLElement).focus();
  }

  function makesNoCycle({ source, target }: { source: string; target: string }): boolean {
    const from = byId.get(source);
    return from !== undefined && !flow.withUpstream(outline, [from]).some(({ id }) => id === target);
  }

  return (
    <div className="canvas" tabIndex={0} aria-label="Flow" onKeyDown={onKeyDown}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        deleteKeyCode={null}
        selectionKeyCode={null}
        panActivationKeyCode={null}
        minZoom={0.15}
        connectionRadius={90}
        isValidConnection={makesNoCycle}
        attributionPosition="bottom-left"
        onNodeClick={(_, { id }) => pick(id)}
        onEdgeClick={(_, { id }) => pick(undefined, id)}
        onPaneClick={() => pick()}
        onConnect={({ source, target }) =>
          edit((latest) => flow.connect(catalog, latest, task?.id, source, target), { selects: target })
        }
      >
        <Background gap={18} size={1.2} />
        <Panel position="top-left">
          <button onClick={onAdd}>
            <Plus /> Add object <kbd>A</kbd>
          </button>
        </Panel>
        <Panel position="bottom-right" className="zoom">
          <IconButton icon={Minus} label="Zoom out" onClick={() => void zoomOut()} />
          <IconButton icon={Plus} label="Zoom in" onClick={() => void zoomIn()} />
          <IconButton icon={Maximize} label="Fit" onClick={() => void fitView({ ...FIT, minZoom: 0.15 })} />
        </Panel>
      </ReactFlow>
      {!objects.length && (
        <Empty icon={<Workflow />} title="Start with an input">
          <p>Rows come from an input, pass through processes, and end in an output.</p>
          <button className="primary" onClick={onAdd}>
            <Plus /> Add an input
          </button>
        </Empty>
      )}
    </div>
  );
}

export function Canvas(props: Props) {
  return (
    <ReactFlowProvider>
      <Graph {...props} />
    </ReactFlowProvider>
  );
}
