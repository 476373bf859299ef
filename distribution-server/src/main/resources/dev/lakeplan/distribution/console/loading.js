// Shows a request's progress, answer or failure, and drops answers that nobody waits for.
'use strict';

/** Hands out signals. Each ends when the next is taken, or when the outer one ends. */
function turns(outer) {
  let turn = null;
  outer?.addEventListener('abort', () => turn?.abort());
  return () => {
    turn?.abort();
    turn = new AbortController();
    if (outer?.aborted) {
      turn.abort();
    }
    return turn.signal;
  };
}

/** A part of the page that shows the answer to the latest of its requests. */
class Slot {
  node = el('div.slot');
  #nextTurn;

  constructor(signal) {
    this.#nextTurn = turns(signal);
  }

  show(...content) {
    this.#nextTurn();
    fill(this.node, content);
  }

  /** Calls `request(signal)`, then shows `render(answer, signal)`. */
  async load(label, request, render) {
    const signal = this.#nextTurn();
    fill(this.node, spinner(label));
    try {
      const answer = await request(signal);
      if (!signal.aborted) {
        fill(this.node, render(answer, signal));
      }
    } catch (error) {
      if (!signal.aborted) {
        fill(this.node, failure(error, () => this.load(label, request, render)));
      }
    }
  }
}

function spinner(label) {
  return set(el('p.loading', label), {role: 'status'});
}

function problem(title, message, ...more) {
  return set(el('div.problem', el('strong', title), el('pre', withCaretInline(message)), more),
      {role: 'alert'});
}

/** A caret on a line of its own misses its place once the line above wraps, so that is marked. */
function withCaretInline(message) {
  const [, text, excerpt, indent] = /^([^]*\n)  (.*)\n  ( *)\^$/.exec(message) ?? [];
  if (text === undefined) {
    return message;
  }
  const [marked = ' '] = excerpt.slice(indent.length);
  return [text, excerpt.slice(0, indent.length), el('mark', marked),
    excerpt.slice(indent.length + marked.length)];
}

function failure(error, retry) {
  const {status, requestId} = error;
  const titles = {400: 'Not valid', 403: 'Not allowed', 404: 'Not found', 406: 'Not supported'};
  const askForToken = () => dispatchEvent(new Event('token-wanted'));
  return problem(
      status ? `${titles[status] ?? 'Failed'} (${status})` : 'Failed',
      error.message,
      status === 403 && button('button', 'Use another token', askForToken),
      ![400, 403, 406].includes(status) && button('button', 'Try again', retry),
      status >= 500 && requestId && el('small', `Request ${requestId}`));
}
