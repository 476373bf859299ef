// The page of a namespace, or of the catalog's root: what is in it.
'use strict';

function namespaceView(catalog, namespace, signal) {
  const isRoot = namespace.length === 0;
  const namespaces = new Listing({
    page: (...paging) => catalog.namespaces(namespace, ...paging),
    item: name => el('li', link('a.namespace', places.of([...namespace, name]), name)),
    empty: isRoot ? 'This catalog shows no namespaces.' : 'No nested namespaces.',
  }, signal);
  const tables = isRoot ? healthView(catalog, signal) : new Listing({
    page: (...paging) => catalog.tables(namespace, ...paging),
    item: name => el('li', link('a.table', places.of(namespace, name), name)),
    empty: 'No tables.',
    forbidden: 'Not allowed (403): you may not list the tables of this namespace.',
  }, signal);

  const find = set(el('input.shortcut'), {
    type: 'search',
    placeholder: 'Find by name',
    'aria-label': 'Find by name',
    input: () => [namespaces, tables].forEach(listing => listing.narrow(find.value)),
  });
  const node = el('div.contents',
      !isRoot && breadcrumbs(namespace.slice(0, -1)),
      el('div.title', el('h1', namespace.at(-1) ?? 'Catalog'), find),
      card(isRoot ? 'Tables, worst first' : 'Tables', tables.node),
      card('Namespaces', namespaces.node));
  return {node};
}
