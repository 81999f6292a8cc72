// Narrows the rows of each .filtered section by text and by verdict, and keeps that in the URL.
(() => {
  /**
   * A row has the words that it shows, and those that are folded away in it. Its lead is
   * the heading or the line of a tree that it stands under, which is shown whenever it is.
   * @typedef {{element: HTMLElement, shown: string, folded: string, lead?: Row}} Row
   */

  /** @param {string} text */
  const simplify = (text) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

  /**
   * Returns the words of an element, but not the labels of what is folded, nor the rows within it.
   * @param {Element} element
   */
  function wordsOf(element) {
    // Most rows fold nothing, and the browser reads such a one many times faster.
    if (!element.querySelector('details, [data-row]')) return { shown: simplify(element.textContent ?? ''), folded: '' };
    let shown = '';
    let folded = '';
    /**
     * @param {Element} parent
     * @param {boolean} isFolded
     */
    const visit = (parent, isFolded) => {
      for (let node = parent.firstChild; node; node = node.nextSibling) {
        if (!(node instanceof Element)) {
          if (isFolded) folded += ` ${node.nodeValue}`;
          else shown += ` ${node.nodeValue}`;
        } else if (!node.hasAttribute('data-row') && !(isFolded && ['SUMMARY', 'DT'].includes(node.tagName))) {
          visit(node, isFolded || node.tagName === 'DETAILS');
        }
      }
    };
    visit(element, false);
    return { shown: simplify(shown), folded: simplify(folded) };
  }

  /** @param {Element} section */
  function readRows(section) {
    /** @type {Map<Element | null | undefined, Row>} */
    const rows = new Map();
    /** @type {Row | undefined} */
    let heading;
    for (const element of section.querySelectorAll('tbody > tr:not(td tr), [data-row]')) {
      if (!(element instanceof HTMLElement)) continue;
      if (element.classList.contains('section')) {
        heading = { element, shown: '', folded: '' };
        rows.set(element, heading);
      } else {
        const lead = heading ?? rows.get(element.parentElement?.closest('[data-row]'));
        rows.set(element, { element, lead, ...wordsOf(element) });
      }
    }
    return [...rows.values()];
  }

  /** @param {Row} row */
  const unfold = (row) => row.element.querySelector('details')?.setAttribute('open', '');

  /**
   * Opens each fold of a row that has one of the words.
   * @param {Row} row
   * @param {string[]} words
   */
  function unfoldHits(row, words) {
    for (const fold of row.element.querySelectorAll('details')) {
      const text = simplify(fold.textContent ?? '');
      if (words.some((word) => text.includes(word))) fold.open = true;
    }
  }

  /**
   * Shows the rows that match, and returns how many there are of how many.
   * @param {Row[]} rows
   * @param {string[]} words
   * @param {string} verdict
   */
  function narrow(rows, words, verdict) {
    const isFiltered = words.length > 0 || verdict !== '';
    const visible = new Set();
    let matches = 0;
    let all = 0;
    for (const row of rows) {
      if (row.element.classList.contains('section')) continue;
      const counts = Number(row.element.dataset.row !== 'again');
      all += counts;
      if (verdict && row.element.dataset.verdict !== verdict) continue;
      const unseen = words.filter((word) => !row.shown.includes(word));
      if (!unseen.every((word) => row.folded.includes(word))) continue;
      if (unseen.length) unfoldHits(row, unseen);
      matches += counts;
      visible.add(row);
      for (let lead = row.lead; lead; lead = lead.lead) {
        visible.add(lead);
        if (isFiltered) unfold(lead);
      }
    }
    // A table's rows are in chunks. One that is empty would keep the height that was guessed for it.
    const chunks = new Map();
    for (const row of rows) {
      const { element } = row;
      if (element.hidden === visible.has(row)) element.hidden = !visible.has(row);
      chunks.set(element.parentElement, chunks.get(element.parentElement) || visible.has(row));
    }
    for (const [chunk, hasRows] of chunks) chunk.hidden = !hasRows;
    return `${matches} of ${all} shown`;
  }

  /**
   * @param {Element} section
   * @param {number} index
   */
  function enable(section, index) {
    const input = section.querySelector('.filter input');
    const select = section.querySelector('select');
    const output = section.querySelector('output');
    if (!(input instanceof HTMLInputElement) || !output) return;
    // The first filter of a page has the plain names in the URL.
    const suffix = index ? `-${section.id || section.querySelector('h2[id]')?.id || index}` : '';
    /** @type {Row[] | undefined} */
    let rows;
    const read = () => (rows ??= readRows(section));

    const apply = () => {
      const text = input.value.trim();
      const verdict = select?.value ?? '';
      const count = narrow(read(), simplify(text).split(/\s+/).filter(Boolean), verdict);
      output.value = text || verdict ? count : '';
      // Paper has no fields, and names the filter from this.
      output.dataset.filter = `Filtered by ${[text && `“${text}”`, verdict && `the verdict ${verdict}`].filter(Boolean).join(' and ')}:`;
    };
    /** @param {string} hash */
    const remember = (hash) => {
      const url = new URL(location.href);
      for (const [name, value] of [[`q${suffix}`, input.value], [`verdict${suffix}`, select?.value], ['test', '']]) {
        if (value) url.searchParams.set(`${name}`, value);
        else url.searchParams.delete(`${name}`);
      }
      url.hash = hash;
      history.replaceState(null, '', url);
    };
    const restore = () => {
      const params = new URLSearchParams(location.search);
      input.value = params.get(`q${suffix}`) ?? '';
      if (select) select.value = params.get(`verdict${suffix}`) ?? '';
      if (select && select.selectedIndex < 0) select.selectedIndex = 0;
      // With no filter, now or before, the rows need not be read.
      if (input.value || select?.value || output.value) apply();
      if (output.value && section instanceof HTMLDetailsElement) section.open = true;
    };
    // A link to a row that the filter hides must still arrive.
    const reveal = () => {
      const target = document.querySelector(':target');
      if (!(target instanceof HTMLElement) || !target.hidden || !section.contains(target)) return;
      input.value = '';
      if (select) select.value = '';
      apply();
      remember(location.hash);
      target.scrollIntoView();
    };

    section.addEventListener('input', () => {
      apply();
      remember('');
    });
    // The text is read before the first key is pressed.
    for (const field of [input, select]) field?.addEventListener('focus', read, { once: true });
    for (const button of section.querySelectorAll('button')) {
      button.addEventListener('click', () => {
        for (const fold of section.querySelectorAll('details')) fold.open = button.value === 'open';
      });
    }
    addEventListener('popstate', restore);
    addEventListener('hashchange', reveal);
    restore();
  }

  document.querySelectorAll('.filtered').forEach(enable);
})();
