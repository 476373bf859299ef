// The tab of upkeep: files and bytes over time, what the table needs, and its last jobs.
'use strict';

/** One total of the current snapshot's ancestors, with a dot for each job that changed the table. */
function totalOverTime(title, key, write, metadata, jobs) {
  const WIDTH = 1000;
  const HEIGHT = 100;
  const points = metadata.lineage()
      .map(({time, summary}) => ({time, value: Number(summary[key])}))
      .filter(({value}) => value >= 0);
  if (points.length === 0) {
    return el('figure', el('h3', title), note('The snapshots do not say.'));
  }
  const start = points[0].time;
  const end = Math.max(Date.now(), points.at(-1).time + 1);
  const most = points.reduce((max, {value}) => Math.max(max, value), 1);
  const x = time => WIDTH * (time - start) / (end - start);
  const y = value => HEIGHT * (1 - value / most);
  const steps = `M0 ${y(points[0].value)}` +
      `${points.map(({time, value}) => `H${x(time)}V${y(value)}`).join('')}H${WIDTH}`;
  const dots = jobs
      .filter(job => job['written-bytes'] > 0 && job['finished-ms'] >= start)
      .map(({'finished-ms': time}) =>
        `M${x(time)} ${y(points.findLast(point => point.time <= time).value)}h0.01`);
  return el('figure.timeline.total',
      el('div.toolbar', el('h3', title),
          el('span', `${write(points.at(-1).value)} now, ${write(most)} at most`)),
      el('div.plot', set(svg('svg',
          set(svg('path.area'), {d: `${steps}V${HEIGHT}H0z`}),
          set(svg('path.line'), {d: steps}),
          set(svg('path.dots.replace'), {d: dots.join('')})),
      {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', height: HEIGHT})),
      el('div.axis', el('span', format.time(start)), el('span', 'now')));
}

function jobRow(job) {
  const STATES = {done: 'apart', failed: 'failing', interrupted: 'overlapping'};
  const size = key => format.bytes(job[key] || null);
  return [
    format.time(job['started-ms']),
    [job.job, el(`span.badge.${STATES[job.state] ?? 'unknown'}`, job.state)],
    [el('span', job.error ?? job.result), el('small', job.reason)],
    size('read-bytes'),
    size('written-bytes'),
    size('deleted-bytes'),
  ];
}

function needsList({needs, warnings}) {
  return [
    needs.length === 0 && note('Nothing. The table is tidy.'),
    el('ul.advice', needs.map(({job, due, reason}) => el('li',
        el(`span.badge.${due ? 'apart' : 'unknown'}`, job), reason, '.',
        !due && el('small', ' Upkeep leaves it out: it is turned off, or is not worth its cost.')))),
    warnings.map(warning => el('p.notice', warning)),
  ];
}

function upkeepView({routes, metadata}, signal) {
  const needs = new Slot(signal);
  const body = new Slot(signal);
  needs.load('Judging the table', routes.health, needsList);
  body.load('Reading the history', routes.upkeep, ({paused, jobs}) => [
    paused && el('p.notice', 'Upkeep is paused for this table.'),
    card('Over time',
        el('div.pictures',
            totalOverTime('Data files', 'total-data-files', format.number, metadata, jobs),
            totalOverTime('Size', 'total-files-size', format.bytes, metadata, jobs)),
        jobs.length > 0 && el('small', legend([['replace', 'A job rewrote files']]))),
    card('Needs', needs.node),
    card('History', jobs.length === 0
        ? note('Upkeep has run no job on this table.')
        : el('div.jobs', grid(['Started', 'Job', 'What, and why', '#Read', '#Written', '#Deleted'],
            jobs.map(jobRow)))),
  ]);
  return {node: body.node, update() {}};
}
