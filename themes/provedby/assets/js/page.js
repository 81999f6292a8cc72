// What any page does: arrive at a link's target, close the menu, and warn of a demo on disk.
(() => {
  /** @param {string} hash */
  function elementAt(hash) {
    const written = hash.slice(1);
    try {
      return document.getElementById(written) ?? document.getElementById(decodeURIComponent(written));
    } catch {
      return null; // a stray percent sign
    }
  }

  // The search links a test by its number in its row, or in the list of the tests that are in no row.
  function arrive() {
    const target = elementAt(location.hash);
    for (let fold = target?.closest('details'); fold; fold = fold.parentElement?.closest('details')) fold.open = true;
    const number = Number(new URLSearchParams(location.search).get('test'));
    const test = target?.querySelectorAll(':scope > td > ul:not([class]) > li, :scope > .tests > li')[number - 1];
    if (!test) return;
    test.classList.add('found');
    test.querySelector('details')?.setAttribute('open', '');
    const [navigation] = performance.getEntriesByType('navigation');
    if (!(navigation instanceof PerformanceNavigationTiming) || navigation.type !== 'navigate') return;
    // This comes after the browser's own scroll to the row.
    addEventListener('load', () => requestAnimationFrame(() => test.scrollIntoView({ block: test.clientHeight < innerHeight / 2 ? 'center' : 'start' })));
  }
  arrive();

  const menu = document.querySelector('details.menu');
  if (menu instanceof HTMLDetailsElement) {
    addEventListener('keydown', (event) => {
      if (event.key !== 'Escape' || !menu.open) return;
      menu.open = false;
      menu.querySelector('summary')?.focus();
    });
    for (const type of ['click', 'focusin']) {
      addEventListener(type, ({ target }) => target instanceof Node && !menu.contains(target) && (menu.open = false));
    }
  }

  if (location.protocol === 'file:') document.getElementById('pb-from-disk')?.removeAttribute('hidden');
})();
