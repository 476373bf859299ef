// The home page's list of all tables with their health, worst first.
'use strict';

/** The name of each table that the caller may list, in however many pages and namespaces. */
async function* allTables(catalog, signal) {
  async function* names(page) {
    try {
      for (let pageToken = ''; pageToken !== null;) {
        const {names: found, next} = await page(pageToken);
        yield* found;
        pageToken = next && next !== pageToken ? next : null;
      }
    } catch (error) {
      if (error.status !== 403 && error.status !== 404) {
        throw error;
      }
    }
  }
  const namespaces = [[]];
  for (const namespace of namespaces) {
    if (namespace.length > 0) {
      for await (const name of names(page => catalog.tables(namespace, page, signal))) {
        yield {namespace, name};
      }
    }
    for await (const name of names(page => catalog.namespaces(namespace, page, signal))) {
      namespaces.push([...namespace, name]);
    }
  }
}

/** A server that is judging other tables is asked again. */
async function healthOf(routes, signal) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await routes.health(signal);
    } catch (error) {
      if (error.status !== 503 || attempt === 4 || signal.aborted) {
        return {error: error.message};
      }
      await new Promise(resume => setTimeout(resume, 1000 * attempt));
    }
  }
}

/** As `lakeplan tables` orders them. */
function worstFirst({health: a, label: first}, {health: b, label: second}) {
  const sum = (list, key) => (list ?? []).reduce((all, each) => all + Math.max(0, each[key]), 0);
  const measures = [
    health => health.error ? 1 : 0,
    health => sum(health.advice, 'saved-bytes'),
    health => (health['delete-files'] ?? 0) + sum(health.needs, 'gain'),
    health => health['history-bytes'] ?? 0,
  ];
  return measures.map(measure => measure(b) - measure(a)).find(Boolean)
      ?? first.localeCompare(second);
}

function healthBadges({namespace, name, health}) {
  const badge = (kind, label, title, tab) =>
    set(link(`a.badge.${kind}`, {...places.of(namespace, name), tab}, label), {title});
  if (health.error) {
    return [el('span.badge.failing', 'cannot be judged'), el('small.error', health.error)];
  }
  const badges = [
    ...health.advice.map(({cure, columns, reason}) =>
      badge('overlapping', [cureName(cure), columns.join(', ')].join(' ').trim(), reason, 'queries')),
    ...health.needs.map(({job, due, reason}) => badge(due ? 'apart' : 'unknown', job, reason, 'upkeep')),
    ...health.warnings.map(warning => badge('failing', 'warning', warning, 'upkeep')),
  ];
  return badges.length > 0 ? badges : note('Nothing');
}

function healthRow(table) {
  const {health} = table;
  return [
    link('a.health', places.of(table.namespace, table.name), table.label),
    healthBadges(table),
    format.number(health.files),
    format.bytes(health.bytes),
    ...['small-files', 'delete-files', 'manifests', 'snapshots'].map(key => format.number(health[key])),
    format.bytes(health['reclaimable-bytes']),
  ];
}

/** Judging a table reads its manifests, so they are taken one at a time, and a page at a time. */
function healthView(catalog, signal) {
  const source = allTables(catalog, signal);
  const tables = [];
  const list = el('div.healths');
  const status = el('div.listing-status');
  let text = '';

  function draw() {
    const shown = tables.filter(({label}) => label.toLowerCase().includes(text)).sort(worstFirst);
    const focused = list.contains(document.activeElement) && document.activeElement.href;
    fill(list, shown.length > 0 && grid(
        ['Table', 'Needs', '#Files', '#Size', '#Small', '#Deletes', '#Manifests', '#Snapshots',
          '#Reclaimable'],
        shown.map(healthRow)));
    [...list.querySelectorAll('a')].find(each => each.href === focused)?.focus();
  }

  async function loadPage() {
    try {
      for (let count = 0; count < Catalog.PAGE_SIZE && !signal.aborted; count++) {
        fill(status, spinner(`Judging the tables: ${format.number(tables.length)} so far`));
        const {value: table, done} = await source.next();
        if (done) {
          fill(status, tables.length === 0 && note('No tables.'));
          return;
        }
        const health = await healthOf(catalog.table(table.namespace, table.name), signal);
        tables.push({...table, health, label: [...table.namespace, table.name].join('.')});
        draw();
      }
      fill(status, note(`These are the first ${format.count(tables.length, 'table')}.`),
          button('button.further', 'Judge more', loadPage));
    } catch (error) {
      fill(status, failure(error, () => location.reload()));
    }
  }

  loadPage();
  return {
    node: el('div', list, status),
    narrow(wanted) {
      text = wanted.toLowerCase();
      draw();
    },
  };
}
