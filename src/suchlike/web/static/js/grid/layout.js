// Justified rows: photos keep their shape, and each row is scaled to fill the width.

export const GAP = 4;

/** Very long photos are cropped in the grid, or they would be slivers. */
export const aspectOf = (width, height) => Math.min(Math.max(width / height, 0.45), 3);

/**
 * `sections` are {start, height}, in order: a heading, and then the photos up to the next one.
 * Each row is {top, height, start, end}, and a heading's row has its `section` and no photos.
 */
export function layOut({ widths, heights, sections }, width, target) {
  const rows = [];
  let top = 0;
  const add = (row) => {
    rows.push(row);
    top += row.height + GAP;
  };
  sections.forEach((section, position) => {
    const last = sections[position + 1]?.start ?? widths.length;
    let start = section.start;
    add({ top, height: section.height, start, end: start, section });
    while (start < last) {
      let end = start;
      let sum = 0;
      let height = Infinity;
      while (end < last && height > target) {
        sum += aspectOf(widths[end], heights[end]);
        const shorter = (width - GAP * (end - start)) / sum;
        if (shorter < target && target / shorter > height / target) break;
        height = shorter;
        end += 1;
      }
      const full = end < last || height <= target * 1.15;
      add({ top, height: Math.round(full ? height : target), start, end, full });
      start = end;
    }
  });
  return { rows, height: top };
}

/** The left edge and width of each photo in a row, in whole pixels. */
export function cellsOf(row, { widths, heights }, width) {
  const aspects = [];
  for (let i = row.start; i < row.end; i++) aspects.push(aspectOf(widths[i], heights[i]));
  const sum = aspects.reduce((a, b) => a + b, 0);
  const scale = row.full ? (width - GAP * (aspects.length - 1)) / sum : row.height;
  let edge = 0;
  return aspects.map((aspect) => {
    const left = Math.round(edge);
    edge += aspect * scale + GAP;
    return { left, width: Math.round(edge) - GAP - left };
  });
}

/** The position of the last item that passes `test`, where all that pass come first; or 0. */
export function lastWhere(items, test) {
  let low = 0;
  let high = items.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (test(items[middle])) low = middle;
    else high = middle - 1;
  }
  return low;
}
