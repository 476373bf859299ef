// The page of a table: its totals at the chosen snapshot, and its tabs.
'use strict';

/** @param refreshed is called when the user asks for the latest state */
function tableView(catalog, namespace, name, refreshed, signal) {
  const routes = catalog.table(namespace, name);
  const body = new Slot(signal);
  /** The text of the filter box, and the filter of the link that it began as. It outlives tabs. */
  const draft = {text: '', origin: undefined};
  let tabs = null;
  let metadata;
  let soughtSnapshot;

  function load() {
    tabs = null;
    body.load('Loading the table', routes.metadata, (json, turn) => {
      metadata = new TableMetadata(json);
      soughtSnapshot = places.current().snapshot;
      tabs = tableTabs({routes, metadata, draft, refresh}, turn);
      tabs.update(places.current());
      return tabs.node;
    });
  }

  function refresh() {
    load();
    refreshed();
  }

  /** A link may name a snapshot that is newer than this page. */
  function update(place) {
    const isNew = place.snapshot !== soughtSnapshot && place.snapshot !== null;
    soughtSnapshot = place.snapshot;
    if (tabs && isNew && !metadata.snapshot(place.snapshot)) {
      load();
    } else {
      tabs?.update(place);
    }
  }

  load();
  const node = el('div',
      breadcrumbs(namespace),
      el('div.title', el('h1', name), button('button.refresh', 'Refresh', refresh)),
      body.node);
  return {node, update};
}

/** Says so if an answer is of another snapshot than the page's totals are. */
function changeNotice({metadata, refresh}, answer, snapshotName) {
  const answered = answer['snapshot-id']?.toString();
  return answered !== metadata.snapshot(snapshotName)?.id && set(el('p.notice',
      'The table has changed. This is of ',
      answered ? ['snapshot ', el('code', answered)] : 'no snapshot',
      ', and the totals above are older.',
      button('button', 'Refresh', refresh)), {role: 'status'});
}

function tableTabs(table, signal) {
  const {metadata} = table;
  const TABS = [
    {id: null, label: 'Planning', open: turn => planningView(table, turn)},
    {id: 'snapshots', label: 'Snapshots', open: () => snapshotsView(metadata)},
    {id: 'schema', label: 'Schema', open: () => schemaView(metadata)},
    {id: 'queries', label: 'Queries', open: turn => queriesView(table, turn)},
    {id: 'upkeep', label: 'Upkeep', open: turn => upkeepView(table, turn)},
  ];
  const totals = el('div.totals');
  const links = TABS.map(({label}, i) => set(el('a', label), {'aria-keyshortcuts': i + 1}));
  const chosen = el('span.chosen');
  const panel = el('div');
  const nextTurn = turns(signal);
  let tab;
  let view;

  function update(place) {
    const wanted = TABS.find(({id}) => id === place.tab) ?? TABS[0];
    if (wanted !== tab) {
      tab = wanted;
      view = tab.open(nextTurn());
      fill(panel, view.node);
    }
    TABS.forEach((each, i) => set(links[i], {
      href: places.href({...place, tab: each.id}),
      'aria-current': each === tab && 'page',
    }));
    const snapshot = metadata.snapshot(place.snapshot);
    fill(totals, place.snapshot !== null && !snapshot
        ? problem('No such snapshot', `The table has no snapshot, branch or tag ${place.snapshot}.`)
        : tableTotals(metadata, snapshot));
    fill(chosen, place.snapshot !== null && [
      el('span', 'At snapshot ', el('code', place.snapshot)),
      link('a', {...place, snapshot: null}, 'Back to the current one'),
    ]);
    view.update(place);
  }

  const bar = set(el('nav.tabs', links, chosen), {'aria-label': 'Views of the table'});
  return {node: el('div', totals, bar, panel), update};
}

function planningView(table, signal) {
  const parts = [funnelView(table, signal), rangesView(table, signal)];
  return {
    node: el('div', parts.map(part => part.node)),
    update: place => parts.forEach(part => part.update(place)),
  };
}

function tableTotals(metadata, snapshot) {
  const total = key => snapshot ? snapshot.summary[key] : 0;
  // Iceberg leaves the files of appended manifests out of the size, which may then stay at zero.
  const lacksSize = total('total-data-files') > 0 && total('total-files-size') === '0';
  return el('div.tiles',
      tile('Data files', format.number(total('total-data-files'))),
      tile('Delete files', format.number(total('total-delete-files'))),
      tile('Records', format.number(total('total-records'))),
      tile('Size', format.bytes(lacksSize ? null : total('total-files-size'))),
      tile('Snapshots', format.number(metadata.snapshots.length)));
}
