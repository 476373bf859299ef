// Connects to the catalog, and shows the view that the URL's hash names.
'use strict';

(() => {
  const byId = id => document.getElementById(id);
  const warehouseInput = byId('warehouse').elements.warehouse;
  const page = new Slot();
  /** The warehouse that was asked for, and what follows the user once it has answered. */
  let connection;

  function reset(warehouse) {
    connection = {warehouse, update() {}};
    warehouseInput.value = warehouse ?? '';
    byId('sign-out').hidden = !token.get();
    fill(byId('tree'));
  }

  function connect() {
    const {warehouse} = places.current();
    const catalog = new Catalog(refusal => {
      const hadToken = token.get() !== null;
      token.set(null);
      askForToken(hadToken && refusal.message);
    });
    reset(warehouse);
    page.load('Connecting', signal => catalog.configure(warehouse, signal),
        (_, signal) => browse(catalog, signal));
  }

  function askForToken(refusal) {
    reset(places.current().warehouse);
    document.title = 'Sign in · Lakeplan';
    // Someone who has a token can go back to what it allows.
    connection.update = () => token.get() && connect();
    page.show(signInForm(refusal, connect));
    byId('token').focus();
  }

  function browse(catalog, signal) {
    const nextTree = turns(signal);
    const content = el('div');
    const nextTurn = turns(signal);
    let subject;
    let view;
    let tree;

    function loadTree() {
      tree = treeView(catalog, nextTree());
      fill(byId('tree'), tree.node);
    }

    connection.update = place => {
      const {namespace, table} = place;
      const wanted = places.href({namespace, table});
      if (wanted !== subject) {
        subject = wanted;
        view = table === null
            ? namespaceView(catalog, namespace, nextTurn())
            : tableView(catalog, namespace, table, loadTree, nextTurn());
        fill(content, view.node);
        byId('main').scrollTop = 0;
        document.title = [table ?? namespace.at(-1), 'Lakeplan'].filter(Boolean).join(' · ');
      } else {
        view.update?.(place);
      }
      tree.update(place);
    };
    loadTree();
    set(byId('home'), {href: places.href(places.of([]))});
    connection.update(places.current());
    return content;
  }

  function shortcut(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    if (event.target.matches('input:not([type=checkbox])')) {
      if (event.key === 'Escape') {
        event.target.blur();
      }
    } else if (event.key === '/') {
      event.preventDefault();
      document.querySelector('input.shortcut')?.focus();
    } else if (event.key === 't') {
      (byId('tree').querySelector('[aria-current]') ?? byId('tree').querySelector('a'))?.focus();
    } else if (/^\d$/.test(event.key)) {
      document.querySelector(`[aria-keyshortcuts="${event.key}"]`)?.click();
    }
  }

  addEventListener('hashchange', () => {
    const place = places.current();
    if (place.warehouse === connection.warehouse) {
      connection.update(place);
    } else {
      connect();
    }
  });
  addEventListener('token-wanted', () => askForToken(null));
  addEventListener('keydown', shortcut);
  byId('warehouse').addEventListener('submit', event => {
    event.preventDefault();
    places.go({warehouse: warehouseInput.value.trim() || null});
  });
  byId('sign-out').addEventListener('click', () => {
    token.set(null);
    connect();
  });
  offerThemes(byId('theme'));
  fill(byId('main'), page.node);
  connect();
})();
