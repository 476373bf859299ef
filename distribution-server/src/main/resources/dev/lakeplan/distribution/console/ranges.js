// The picture of manifest key ranges: for each partition field, a bar for each data manifest.
'use strict';

const RANGE_KINDS = {
  apart: 'no overlap',
  overlapping: 'overlaps another',
  unknown: 'range unknown',
};

function rangesView(table, signal) {
  const result = new Slot(signal);
  let shown;

  function update({snapshot}) {
    if (snapshot !== shown) {
      shown = snapshot;
      result.load('Reading the manifest list', turn => table.routes.ranges(snapshot, turn),
          answer => [changeNotice(table, answer, snapshot), rangePictures(answer)]);
    }
  }

  return {node: card('Manifest key ranges', result.node), update};
}

function rangePictures({manifests, fields, 'delete-manifests': deletes}) {
  if (manifests.length === 0) {
    return note('There are no data manifests.');
  }
  const counts = format.count(manifests.length, 'data manifest') +
      (deletes > 0 ? `, beside ${format.count(deletes, 'delete manifest')}` : '');
  if (fields.length === 0) {
    return note(`${counts}. There is no partition field, so the manifest list has no ranges.`);
  }
  const pictures = el('div.pictures');
  const listOrder = set(el('input'), {type: 'checkbox', change: draw});

  function draw() {
    fill(pictures, fields.map(field => rangePicture(field, manifests, listOrder.checked)));
  }

  draw();
  const isDrawn = ([kind]) => fields.some(field => field.ranges.some(range => range.kind === kind));
  return [
    el('div.toolbar',
        el('span', `${counts}. A bar is a manifest's range.`),
        legend(Object.entries(RANGE_KINDS).filter(isDrawn)),
        el('label', listOrder, 'In the order of the list')),
    pictures,
  ];
}

function rangePicture({name, transform, bounds, ranges}, manifests, inListOrder) {
  const heading = el('figcaption', el('h3', name), el('code', transform), rangeVerdict(ranges));
  if (bounds.length === 0) {
    return el('figure.ranges', heading, note('No manifest has a bound for this field.'));
  }
  const rows = ranges.map((range, i) => ({...range, manifest: manifests[i]}));
  if (!inListOrder) {
    rows.sort((a, b) => a.from - b.from || a.to - b.to);
  }
  const depths = rangeDepths(ranges, bounds.length);
  const average = depths.reduce((sum, depth) => sum + depth) / depths.length;
  const readout = set(el('p.readout',
      `On average, a query for one bound opens ${format.average(average)} of them ` +
      `(${format.share(average, rows.length)}).`), {'aria-live': 'polite'});
  const summary = readout.textContent;

  const describe = ({kind, from, to, manifest}) => [
    el('strong', {unknown: 'Range unknown', valueless: 'Only null or NaN'}[kind] ??
        [el('bdi', bounds[from]), from < to && [' to ', el('bdi', bounds[to])]]),
    manifest.files !== null && ` · ${format.count(manifest.files, 'file')}`,
    ` · ${format.bytes(manifest.bytes)} · `,
    el('bdi', manifest.name),
  ];
  const bars = rangeBars(rows, bounds.length, row => fill(readout, row ? describe(row) : summary));
  return el('figure.ranges',
      heading,
      set(bars, {'aria-label': `Manifest ranges in ${name}. The arrow keys choose a manifest.`}),
      rangeAxis(bounds),
      readout);
}

/** Names every bound if they are few and short, and otherwise the first and the last. */
function rangeAxis(bounds) {
  const label = bound => set(el('span', bound), {title: bound});
  const allFit = bounds.length <= 2 || bounds.every(({length}) => (length + 2) * bounds.length <= 50);
  return allFit
      ? el('div.axis.every', bounds.map(label))
      : el('div.axis', label(bounds[0]), label(bounds.at(-1)));
}

function rangeVerdict(ranges) {
  const count = kind => ranges.filter(range => range.kind === kind).length;
  if (count('overlapping') > 1 && ranges.every(({from, to}) => from === 0 && to === 0)) {
    return el('span.badge.overlapping', `Every query opens all ${format.number(ranges.length)}`);
  }
  if (count('overlapping') > 0) {
    return el('span.badge.overlapping',
        `${format.number(count('overlapping'))} of ${format.number(ranges.length)} overlap`);
  }
  return count('unknown') > 0
      ? el('span.badge', `${format.number(count('unknown'))} without a range`)
      : el('span.badge.apart', 'Sorted');
}

/** For each bound, how many manifests may hold it. */
function rangeDepths(ranges, bounds) {
  const steps = new Array(bounds + 1).fill(0);
  for (const {from, to} of ranges) {
    steps[from]++;
    steps[to + 1]--;
  }
  let depth = 0;
  return steps.slice(0, bounds).map(step => depth += step);
}

/** One path for each kind of range, so that many thousands of bars cost three elements. */
function rangeBars(rows, bounds, pointedAt) {
  const WIDTH = 1000;
  const height = Math.min(220, rows.length * 20);
  const pitch = height / rows.length;
  // Bars keep a size that can be seen, even where they then cover each other.
  const thickness = Math.max(1.5, pitch * 0.72);
  const outline = ({from, to}, i) => {
    const width = Math.max(5, (to - from + 1) * WIDTH / bounds);
    const x = Math.min(from * WIDTH / bounds, WIDTH - width);
    const y = (i + 0.5) * pitch - thickness / 2;
    return to < from ? '' : `M${x} ${y}h${width}v${thickness}h${-width}z`;
  };
  const paths = Object.keys(RANGE_KINDS).reverse().map(kind => set(svg(`path.${kind}`),
      {d: rows.map((row, i) => row.kind === kind ? outline(row, i) : '').join('')}));
  const cursor = svg('path.cursor');
  let at = -1;

  function point(i) {
    at = i;
    set(cursor, {d: i < 0 ? null : outline(rows[i], i)});
    pointedAt(rows[i]);
  }

  const clamp = i => Math.max(0, Math.min(rows.length - 1, i));
  const picture = set(svg('svg', paths, cursor),
      {viewBox: `0 0 ${WIDTH} ${height}`, preserveAspectRatio: 'none', height});
  return set(el('div.plot', picture), {
    tabindex: 0,
    role: 'group',
    pointermove: ({clientY}) =>
      point(clamp(Math.floor((clientY - picture.getBoundingClientRect().top) / pitch))),
    pointerleave: () => point(-1),
    blur: () => point(-1),
    keydown(event) {
      const next = {ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length}[event.key];
      if (next !== undefined) {
        event.preventDefault();
        point(clamp(next));
      }
    },
  });
}
