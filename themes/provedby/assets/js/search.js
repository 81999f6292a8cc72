// Searches the whole site, on search.html.
(() => {
  const root = document.getElementById('pb-search');
  const input = root?.querySelector('input');
  const output = root?.querySelector('output');
  const list = root?.querySelector('ul');
  const template = root?.querySelector('template');
  if (!root || !input || !output || !list || !template) return;
  const most = 100;

  /**
   * Pages, each with its title, its URL and its entries: [ID, verdict, text, test titles...].
   * @type {[string, string, ...string[][]][]}
   */
  const pages = Reflect.get(window, 'provedbyIndex') ?? [];
  const entries = pages.flatMap(([page, url, ...found]) =>
    found.map((fields) => ({ page, url, fields, text: fields.join('\n').toLowerCase() }))
  );
  for (const link of root.querySelectorAll('[hidden] a')) {
    const [page, text] = [link.getAttribute('title') ?? '', link.textContent ?? ''];
    entries.push({ page, url: link.getAttribute('href') ?? '', fields: ['', '', text], text: `${page}\n${text}`.toLowerCase() });
  }

  /**
   * @param {(typeof entries)[number]} entry
   * @param {string[]} words
   */
  const show = ({ page, url, fields: [id, verdict, ...texts] }, words) => {
    const item = document.importNode(template.content, true);
    const [link, badge, place, excerpt] = item.querySelectorAll('a, span, small, p');
    const text = texts.find((each) => words.every((word) => each.toLowerCase().includes(word)) && !id.toLowerCase().includes(words[0])) ?? texts[0];
    const start = Math.max(0, text.toLowerCase().indexOf(words[0]) - 150);
    link.setAttribute('href', url + (id ? `#${encodeURIComponent(id)}` : verdict && '#pb-unlinked'));
    link.textContent = id || (verdict ? 'Test' : page);
    badge.textContent = verdict;
    badge.className = `verdict ${verdict}`;
    place.textContent = id || verdict ? page : '';
    excerpt.textContent = (start ? '…' : '') + text.slice(start, start + 400) + (text.length > start + 400 ? '…' : '');
    return item;
  };

  const search = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length ? entries.filter(({ text }) => words.every((word) => text.includes(word))) : [];
    const exact = found.findIndex(({ fields }) => fields[0].toLowerCase() === words.join(' '));
    if (exact > 0) found.unshift(...found.splice(exact, 1));
    list.replaceChildren(...found.slice(0, most).map((entry) => show(entry, words)));
    output.value = words.length ? `${found.length} found${found.length > most ? `; the first ${most} are shown` : ''}` : '';
  };
  input.addEventListener('input', () => {
    search();
    history.replaceState(null, '', `?q=${encodeURIComponent(input.value)}`);
  });
  input.value = new URLSearchParams(location.search).get('q') ?? '';
  search();
})();
