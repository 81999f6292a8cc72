// Narrows the rows of each .filtered section by text and by verdict.
(() => {
  /** @param {Element} section */
  function enable(section) {
    const input = section.querySelector('.filter input');
    const select = section.querySelector('select');
    const output = section.querySelector('output');
    if (!(input instanceof HTMLInputElement) || !output) return;

    /** @type {{row: HTMLElement, text: string}[] | undefined} */
    let rows;
    const read = () =>
      (rows ??= [.../** @type {NodeListOf<HTMLElement>} */ (section.querySelectorAll('tbody > tr:not(td tr), [data-row]'))].map(
        (row) => ({ row, text: (row.textContent ?? '').toLowerCase() })
      ));

    const apply = () => {
      const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
      const verdict = select?.value;
      /** @type {Map<HTMLElement | null, number>} */
      const chunks = new Map();
      let shown = 0;
      for (const { row, text } of read()) {
        const matches = (!verdict || row.getAttribute('data-verdict') === verdict) && words.every((word) => text.includes(word));
        if (row.hidden === matches) row.hidden = !matches;
        chunks.set(row.parentElement, (chunks.get(row.parentElement) ?? 0) + Number(matches));
        shown += Number(matches);
      }
      for (const [chunk, count] of chunks) if (chunk) chunk.hidden = count === 0;
      output.value = words.length || verdict ? `${shown} of ${read().length} shown` : '';
    };
    section.addEventListener('input', apply);
    // The text is read before the first key is pressed.
    section.addEventListener('focusin', read, { once: true });
    // A link to a row that the filter hides must still arrive.
    addEventListener('hashchange', () => {
      const target = document.querySelector(':target');
      if (!(target instanceof HTMLElement) || !target.hidden || !section.contains(target)) return;
      input.value = '';
      if (select) select.value = '';
      apply();
      target.scrollIntoView();
    });
    // A browser restores the fields when the reader comes back.
    addEventListener('pageshow', () => (input.value || select?.value) && apply());
  }

  document.querySelectorAll('.filtered').forEach(enable);
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
  // Pictures that are out of view load late, and a printer would miss them.
  addEventListener('beforeprint', () => document.querySelectorAll('img').forEach((img) => (img.loading = 'eager')));
})();
