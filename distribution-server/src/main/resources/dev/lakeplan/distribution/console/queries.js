// The tab of queries: the advice for the table, and each shape of filter with its cause.
'use strict';

function cureName(cure) {
  return cure.replace('_', '-');
}

function readsText({files, bytes}) {
  return `${format.average(files)} file${files === 1 ? '' : 's'}, ${format.bytes(bytes)}`;
}

function adviceItem(advice) {
  const saved = advice['saved-bytes'] > 0
      ? format.bytes(advice['saved-bytes'])
      : `opening ${format.count(advice['saved-files'], 'file')}`;
  return el('li',
      el('p', el('span.badge.overlapping', cureName(advice.cure)), advice.reason, '.'),
      el('pre.command', advice.command),
      el('small', `It would have saved these scans ${saved}. It `,
          advice.cure === 'index' ? 'reads ' : 'rewrites ', format.bytes(advice['cost-bytes']), '.'));
}

function shapeItem(shape, report) {
  const share = ({bytes}) => Math.min(1, bytes / Math.max(1, report.bytes));
  const bar = (label, kind, reads) => {
    const filled = el(`i.kept.${kind}`);
    const rest = el('i.removed');
    filled.style.flex = `${share(reads)} 0 0`;
    rest.style.flex = `${1 - share(reads)} 0 0`;
    return [
      el('small', label),
      el('div.bar', filled, share(reads) < 1 && rest),
      el('span.number', readsText(reads)),
    ];
  };
  const planning = shape['planning-micros'] / Math.max(1, shape.scans);
  return el('li.shape',
      el('div',
          el('h3', el('code', shape.filter)),
          el('p', shape.cause),
          shape.advice.map(({command}) => el('pre.command', command)),
          shape.advice.length === 0 && note('Nothing would help.')),
      el('div',
          el('div.tiles',
              tile('Scans', format.number(shape.scans)),
              tile('Planned in all', format.bytes(shape['bytes-planned'])),
              tile('Planning time', format.micros(planning))),
          el('div.reads',
              bar('A scan plans', shape.advice.length > 0 ? 'overlapping' : 'apart', shape.recent),
              shape.expected && bar('With the advice', 'apart', shape.expected)),
          el('small', `By ${Object.keys(shape.callers).join(', ')}. `,
              `The last was at ${format.time(shape['last-ms'])}.`)));
}

function queriesView({routes}, signal) {
  const JUDGED = 50;
  const body = new Slot(signal);
  body.load('Reading the query log', routes.queries, report => report.shapes.length === 0
      ? card('Queries', note('No scans of this table are recorded. The server and the catalog jar ',
          'record those of engines, and not those of this console.'))
      : [
        card('Advice', report.advice.length > 0
            ? el('ul.advice', report.advice.map(adviceItem))
            : note('No change would help these queries as a whole.')),
        card('Queries, by the bytes that they read',
            el('ul.shapes', report.shapes.slice(0, JUDGED).map(shape => shapeItem(shape, report))),
            report.shapes.length > JUDGED &&
                note(`${format.count(report.shapes.length - JUDGED, 'cheaper shape')} left out.`)),
      ]);
  return {node: body.node, update() {}};
}
