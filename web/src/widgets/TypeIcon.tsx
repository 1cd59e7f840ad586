import * as lucide from "lucide-react";

const BY_TYPE: Record<string, lucide.LucideIcon> = {
  filein: lucide.FileText,
  fileout: lucide.FileOutput,
  ftp: lucide.CloudDownload,
  directory: lucide.FolderSearch,
  list: lucide.Table2,
  sql: lucide.Database,
  cbase: lucide.Box,
  model: lucide.Boxes,
  builder: lucide.Boxes,
  parquet: lucide.Columns3,
  excel: lucide.Sheet,
  xml: lucide.CodeXml,
  calc: lucide.SquareFunction,
  filter: lucide.Filter,
  qual: lucide.ListFilter,
  sort: lucide.ArrowDownAZ,
  squash: lucide.Sigma,
  join: lucide.Merge,
  lookup: lucide.SearchCheck,
  concat: lucide.Rows3,
  alias: lucide.Tags,
  trace: lucide.Eye,
  break: lucide.SeparatorHorizontal,
  rotate: lucide.RotateCw,
  unrotate: lucide.RotateCcw,
  multiply: lucide.Grid3x3,
  expand: lucide.UnfoldVertical,
  execute: lucide.Terminal,
  execrows: lucide.Terminal,
  pipe: lucide.Terminal,
  split: lucide.Split,
  iterate: lucide.Repeat,
  setparm: lucide.Variable,
  test: lucide.FlaskConical,
};

const BY_KIND: Record<string, lucide.LucideIcon> = {
  INPT: lucide.LogIn,
  OUTP: lucide.LogOut,
  DICT: lucide.BookOpen,
  TASK: lucide.Workflow,
  TSKL: lucide.ListOrdered,
  PARM: lucide.Variable,
};

export function TypeIcon({ kind, type }: { kind: string; type: string }) {
  const Icon = (Object.hasOwn(BY_TYPE, type) ? BY_TYPE[type] : BY_KIND[kind]) ?? lucide.Cog;
  return (
    <span className="type-icon" data-kind={kind}>
      <Icon />
    </span>
  );
}
