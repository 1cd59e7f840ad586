// A sketch of one column of a preview.

export interface Profile {
  blanks: number;
  distinct: number;
  isNumeric: boolean;
  /** Equal ranges of a numeric column, or else the commonest values. */
  bars: { label: string; rows: number }[];
}

const BARS = 14;
const NUMBER = /^-?(0|[1-9]\d{0,14})?(\.\d+)?$/; // not a code such as 00420, nor a long identifier

function ranges(numbers: number[]): Profile["bars"] {
  const least = Math.min(...numbers),
    step = (Math.max(...numbers) - least) / BARS;
  const edge = (index: number) => Number((least + index * step).toPrecision(6));
  const bars = Array.from({ length: BARS }, (_, index) => ({ label: `${edge(index)} to ${edge(index + 1)}`, rows: 0 }));
  for (const number of numbers) {
    const bar = bars[Math.min(Math.floor((number - least) / step), BARS - 1)];
    if (bar) bar.rows++;
  }
  return bars;
}

export function profileOf(cells: string[]): Profile {
  const filled = cells.filter(Boolean),
    tally = new Map<string, number>();
  for (const cell of filled) tally.set(cell, (tally.get(cell) ?? 0) + 1);
  const isNumeric = filled.length > 0 && filled.every((cell) => cell !== "-" && NUMBER.test(cell));
  const values = [...tally].sort((a, b) => (isNumeric ? Number(a[0]) - Number(b[0]) : b[1] - a[1]));
  const bars =
    isNumeric && tally.size > BARS
      ? ranges(filled.map(Number))
      : values.slice(0, BARS).map(([label, rows]) => ({ label, rows }));
  return { blanks: cells.length - filled.length, distinct: tally.size, isNumeric, bars };
}
