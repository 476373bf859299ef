// The user's bearer token, which lasts as long as the browser's tab, and the form that asks for it.
'use strict';

/** A value in a browser's storage, or only in the page where the browser denies storage. */
function stored(storage, key) {
  try {
    const store = window[storage];
    return {
      get: () => store.getItem(key),
      set: value => value === null ? store.removeItem(key) : store.setItem(key, value),
    };
  } catch {
    let held = null;
    return {get: () => held, set: value => { held = value; }};
  }
}

const token = stored('sessionStorage', 'lakeplan.token');

/**
 * Asks for a token. The refusal, if any, is what the server said to the last one. Someone who still
 * has a token can keep it.
 */
function signInForm(refusal, signedIn) {
  const input = set(el('input'), {
    id: 'token',
    type: 'password',
    autocomplete: 'off',
    required: true,
    pattern: '\\s*[!-~]+\\s*',
    title: 'Printable ASCII characters, without spaces',
  });
  const submit = () => {
    token.set(input.value.trim());
    signedIn();
  };
  return form('form.card.sign-in', submit,
      el('h1', 'Sign in'),
      note('This server asks for a bearer token. It is kept until you sign out or close this tab.'),
      refusal && problem('The token was refused', refusal),
      set(el('label', 'Token'), {for: 'token'}),
      input,
      el('button.primary', 'Sign in'),
      token.get() !== null && button('button', 'Cancel', signedIn));
}
