// The filter box, and the pruning funnel of its plan.
'use strict';

function funnelView(table, signal) {
  const {routes, metadata, draft} = table;
  const MAX_COLUMN_BUTTONS = 24;
  const result = new Slot(signal);
  const columns = el('div.columns');
  const input = set(el('input.shortcut'), {
    id: 'filter',
    'aria-label': 'Filter',
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    input: () => { draft.text = input.value; },
  });

  function submit() {
    const place = places.current();
    if (place.filter === input.value) {
      update(place);
    } else {
      places.go({...place, filter: input.value});
    }
  }

  function insert(text) {
    input.setRangeText(`${text} `, input.selectionStart, input.selectionEnd, 'end');
    draft.text = input.value;
    input.focus();
  }

  function update({filter, snapshot}) {
    const offered = columnsOf(metadata.schema(snapshot)).filter(column => column.comparable);
    fill(columns,
        offered.slice(0, MAX_COLUMN_BUTTONS).map(({path, type}) =>
          set(button('button.chip', path.join('.'), () => insert(filterName(path))), {title: type})),
        offered.length > MAX_COLUMN_BUTTONS &&
            el('small', `and ${format.number(offered.length - MAX_COLUMN_BUTTONS)} more`));
    if (filter !== draft.origin) {
      Object.assign(draft, {text: filter ?? '', origin: filter});
    }
    input.value = draft.text;
    input.placeholder = offered.length > 0 ? `${filterName(offered[0].path)} is not null` : '';
    if (filter === null) {
      result.show(note('Type a filter and press Enter, to see what each stage of planning removes.'));
    } else {
      result.load('Planning', turn => routes.explain(filter, snapshot, turn),
          answer => [changeNotice(table, answer, snapshot), funnel(answer)]);
    }
  }

  const node = card('Pruning',
      form('form.filter', submit, input, el('button.primary', 'Plan')),
      el('div.aids', columns, filterSyntax()),
      set(result.node, {'aria-live': 'polite'}));
  return {node, update};
}

function filterName(path) {
  const isPlain = name => /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !/^(not|true|false)$/i.test(name);
  return path.map(name => isPlain(name) ? name : `"${name.replaceAll('"', '""')}"`).join('.');
}

function filterSyntax() {
  return el('details', el('summary', 'Syntax'), pairs([
    ['Comparison', 'amount >= 100 and id between 1 and 9'],
    ['List, prefix', "region in ('eu', 'us') or name like 'ab%'"],
    ['Null, NaN', 'note is null or not (score is nan)'],
    ['Date, timestamp', "day = '2024-01-02' and ts < '2024-01-02 10:30:00'"],
    ['Transform', "day(ts) = '2024-01-02' and bucket(16, id) = 3"],
    ['Nested or odd name', "address.city = 'Oslo' and \"order id\" = 7"],
  ]));
}

function funnel(answer) {
  const {total, stages, planned} = answer.explain;
  const MEASURES = {manifests: format.number, files: format.number, bytes: format.bytes};

  function row(name, left, removed) {
    const bar = (kind, files) => {
      const part = el(`i.${kind}`);
      part.style.flexGrow = files / total.files;
      return files > 0 && part;
    };
    return [
      name,
      el('div.bar', bar('kept', left.files), bar('removed', removed?.files)),
      ...Object.entries(MEASURES).map(([measure, write]) => [
        el('span', write(left[measure])),
        el('small', removed?.[measure] > 0 ? `−${write(removed[measure])}` : ''),
      ]),
    ];
  }

  let left = total;
  const rows = stages.map(({name, removed}) => {
    left = Object.fromEntries(
        Object.keys(MEASURES).map(measure => [measure, left[measure] - removed[measure]]));
    return row(name, left, removed);
  });
  const later = answer['plan-tasks'];
  const ofTotal = (label, measure) => tile(label, MEASURES[measure](planned[measure]),
      `${format.share(planned[measure], total[measure])} of ${MEASURES[measure](total[measure])}`);
  return el('div.funnel',
      el('div.tiles',
          tile('Planned in', format.micros(answer['plan-micros']),
              later > 0 ? `with ${format.count(later, 'plan-task')} left to fetch` : 'on the server'),
          ofTotal('Files to scan', 'files'),
          ofTotal('Size to scan', 'bytes'),
          ofTotal('Manifests with those files', 'manifests')),
      grid(['Left after', '', '#Manifests', '#Files', '#Size'], [row('no pruning', total), ...rows]));
}
