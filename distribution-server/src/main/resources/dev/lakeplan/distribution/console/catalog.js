// The client of the server's REST routes.
'use strict';

/** An answer other than success. */
class Refusal extends Error {
  constructor(status, message, requestId) {
    super(message);
    this.status = status;
    this.requestId = requestId;
  }
}

/** Parses JSON, but gives an integer that a double cannot hold, such as a snapshot id, as text. */
function parseExactly(text) {
  const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
  return JSON.parse(text.replace(stringOrNumber, literal =>
    /^-?\d{16,}$/.test(literal) && !Number.isSafeInteger(Number(literal))
        ? `"${literal}"`
        : literal));
}

class Catalog {
  static PAGE_SIZE = 100;
  static PATIENCE_SECONDS = 60;

  /** Beside the page, so that a proxy may put both under a path of its own. */
  #root = location.origin + location.pathname.replace(/ui\/?$/, 'v1/');
  #prefix = '';
  #separator = '%1F';
  #unauthorized;

  /** @param unauthorized is told of each answer with status 401 */
  constructor(unauthorized) {
    this.#unauthorized = unauthorized;
  }

  /** Comes before any other request. Both settings are in URL encoding already. */
  async configure(warehouse, signal) {
    const {defaults, overrides} = await this.#get('config', {warehouse}, signal);
    const settings = {...defaults, ...overrides};
    this.#prefix = settings.prefix ? settings.prefix.replace(/\/*$/, '/') : '';
    this.#separator = settings['namespace-separator'] || this.#separator;
  }

  /** A page of the names of a namespace's children. */
  async namespaces(parent, pageToken, signal) {
    const page = await this.#get(`${this.#prefix}namespaces`, {
      parent: parent.length > 0 ? parent.join(decodeURIComponent(this.#separator)) : null,
      pageToken,
      pageSize: Catalog.PAGE_SIZE,
    }, signal);
    // A catalog without nested namespaces may ignore the parent, and list the top level again.
    const names = (page.namespaces ?? [])
        .filter(levels => levels.length > parent.length)
        .filter(levels => parent.every((level, i) => level === levels[i]))
        .map(levels => levels[parent.length]);
    return {names, next: page['next-page-token']};
  }

  /** A page of the names of a namespace's tables. */
  async tables(namespace, pageToken, signal) {
    const query = {pageToken, pageSize: Catalog.PAGE_SIZE};
    const page = await this.#get(this.#tablesPath(namespace), query, signal);
    return {names: (page.identifiers ?? []).map(({name}) => name), next: page['next-page-token']};
  }

  /** The routes of one table. */
  table(namespace, name) {
    const get = async (route, query, signal) =>
      this.#get(`${this.#tablesPath(namespace)}/${encodeURIComponent(name)}${route}`, query, signal);
    return {
      metadata: async signal => (await get('', {}, signal)).metadata,
      explain: (filter, snapshot, signal) => get('/explain', {filter, snapshot}, signal),
      health: signal => get('/health', {}, signal),
      queries: signal => get('/queries', {}, signal),
      upkeep: signal => get('/upkeep', {}, signal),
      ranges: (snapshot, signal) => get('/manifest-ranges', {snapshot}, signal),
    };
  }

  #tablesPath(namespace) {
    const levels = namespace.map(encodeURIComponent).join(this.#separator);
    return `${this.#prefix}namespaces/${levels}/tables`;
  }

  async #get(path, parameters, signal) {
    if (/(^|\/)(\.|%2e){1,2}(\/|$)/i.test(path)) {
      throw new Error('A browser cannot ask for a namespace or table that is named "." or "..".');
    }
    const query = Object.entries(parameters)
        .filter(([, value]) => value != null)
        .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
        .join('&');
    const headers = token.get() ? {Authorization: `Bearer ${token.get()}`} : {};
    let response;
    let text;
    const patience = AbortSignal.timeout(1000 * Catalog.PATIENCE_SECONDS);
    try {
      response = await fetch(this.#root + path + (query && `?${query}`),
          {headers, signal: AbortSignal.any([signal, patience]), cache: 'no-store'});
      text = await response.text();
    } catch (cause) {
      throw new Error(patience.aborted
          ? `The server has not answered within ${Catalog.PATIENCE_SECONDS} seconds.`
          : 'The server cannot be reached, or broke off its answer.', {cause});
    }
    if (response.ok) {
      return parseExactly(text);
    }
    const refusal = new Refusal(
        response.status, Catalog.#reason(response, text), response.headers.get('X-Request-Id'));
    if (response.status === 401 && !signal.aborted) {
      this.#unauthorized(refusal);
    }
    throw refusal;
  }

  static #reason(response, text) {
    try {
      return String(JSON.parse(text).error.message);
    } catch {
      return `The server answered with status ${response.status}, and gave no reason.`;
    }
  }
}
