// Searches the whole site, on search.html.
(() => {
  const root = document.getElementById('pb-search');
  const input = root?.querySelector('input');
  const output = root?.querySelector('output');
  const list = root?.querySelector('ul');
  const template = root?.querySelector('template');
  if (!root || !input || !output || !list || !template) return;
  const most = 100;
  const excerptLength = 400;

  /**
   * Takes the accents and the case off a text. Each letter keeps its place, so that a hit can be marked.
   * @param {string} text
   */
  const simplify = (text) => text.normalize().replace(/[À-ԯḀ-῿]/g, (letter) => letter.normalize('NFD')[0]).toLowerCase();

  /**
   * Places, each with its title, its URL and its entries: [ID, verdict, text, test titles...].
   * @type {[string, string, ...string[][]][]}
   */
  const places = Reflect.get(window, 'provedbyIndex') ?? [];
  for (const link of root.querySelectorAll('[hidden] a')) {
    places.push([link.getAttribute('title') ?? '', link.getAttribute('href') ?? '', ['', '', link.textContent ?? '']]);
  }
  const entries = places.flatMap(([place, url, ...found]) => {
    const title = simplify(place);
    let tests = 0;
    return found.map((fields) => {
      const [id, verdict] = fields;
      // A test that is in no row has its number among the others of its page.
      const test = !id && verdict ? ++tests : 0;
      const text = simplify(fields.join('\n'));
      return { place, url, fields, title, test, text: id || verdict ? text : `${title}\n${text}` };
    });
  });
  /** @typedef {(typeof entries)[number]} Entry */

  /**
   * Writes the part of a text around its first hit, with the hits marked.
   * @param {Element} excerpt
   * @param {string} whole
   * @param {string[]} words
   */
  function quote(excerpt, whole, words) {
    const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
    const lines = whole.normalize().trim().split('\n');
    // Each other column of a row, and each case of a test, has a line that is shown only for a hit.
    const text = lines.filter((line, i) => i === 0 || simplify(line).search(pattern) >= 0).join(' · ');
    const simple = simplify(text);
    const first = simple.search(pattern);
    const start = first > excerptLength / 2 ? first - excerptLength / 4 : 0;
    const end = start + excerptLength;
    let at = start;
    excerpt.append(start ? '…' : '');
    for (const hit of simple.slice(0, end).matchAll(pattern)) {
      const mark = document.createElement('mark');
      mark.textContent = text.slice(hit.index, hit.index + hit[0].length);
      excerpt.append(text.slice(at, hit.index), mark);
      at = hit.index + hit[0].length;
    }
    excerpt.append(text.slice(at, end), text.length > end ? '…' : '');
  }

  /**
   * @param {Entry} entry
   * @param {string[]} words
   */
  const show = ({ place, url, test, fields: [id, verdict, ...texts] }, words) => {
    const item = document.importNode(template.content, true);
    const [link, badge, where, excerpt] = item.querySelectorAll('a, span, small, p');
    // The hit is in the statement, or else in the title of the test that has the most words.
    const wanted = words.filter((word) => !simplify(id).includes(word));
    const scores = texts.map((text) => wanted.filter((word) => simplify(text).includes(word)).length);
    const best = scores.indexOf(Math.max(...scores));
    const number = test || best;
    const anchor = id ? `#${encodeURIComponent(id)}` : verdict && '#pb-unlinked';
    link.setAttribute('href', url + (number ? `?test=${number}` : '') + anchor);
    link.textContent = id || (verdict ? 'Test' : place);
    badge.textContent = verdict;
    badge.className = `verdict ${verdict}`;
    where.textContent = id || verdict ? place + (best ? ', in a test' : '') : '';
    quote(excerpt, texts[best], words);
    return item;
  };

  /**
   * An ID that is the whole query comes first, then the places that it names.
   * @param {Entry} entry
   * @param {string} query
   */
  function rank({ fields: [id, verdict], title }, query) {
    const name = simplify(id);
    if (name === query || name.endsWith(`/${query}`)) return 0;
    if (!verdict && title.split(' › ').at(-1)?.includes(query)) return 1;
    return name.includes(query) ? 2 : 3;
  }

  const search = () => {
    const words = simplify(input.value).split(/\s+/).filter(Boolean);
    const query = words.join(' ');
    /** @type {Entry[][]} */
    const ranks = [[], [], [], []];
    for (const entry of entries) {
      // The title of its module narrows a search, but finds no row by itself.
      const { text, title } = entry;
      const matches = words.every((word) => text.includes(word) || title.includes(word));
      if (matches && words.some((word) => text.includes(word))) ranks[rank(entry, query)].push(entry);
    }
    const found = ranks.flat();
    list.replaceChildren(...found.slice(0, most).map((entry) => show(entry, words)));
    output.value = query ? `${found.length} found${found.length > most ? `; the first ${most} are shown` : ''}` : '';
    output.dataset.filter = `Search for “${input.value}”:`;
  };
  input.addEventListener('input', () => {
    search();
    history.replaceState(null, '', `?q=${encodeURIComponent(input.value)}`);
  });
  input.value = new URLSearchParams(location.search).get('q') ?? '';
  search();
  // With a scroll, the field would take a reader who comes back away from their place.
  input.focus({ preventScroll: true });
})();
