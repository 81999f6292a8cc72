// A browser breaks a line at any hyphen. Before the report is printed, each word of its
// text that looks like an ID or a date is marked, so that it stays on one line.
addEventListener('beforeprint', () => {
  const idLike = /[A-Za-z].*-.*\d|\d.*-.*[A-Za-z]|~.*-|[A-Z]-[A-Z]|\d{4}-\d\d-\d\d/;
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  /** @type {Node[]} */
  const texts = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest('.id, pre')) texts.push(walker.currentNode);
  }
  for (const text of texts) {
    // A line may end between the IDs of a list, as in REQ-1/REQ-2.
    const parts = (text.nodeValue ?? '').split(/(\s+)|(?<=[/,;])/).filter(Boolean);
    const isID = (/** @type {string} */ word) => word.length <= 48 && idLike.test(word);
    if (!parts.some(isID)) continue;
    const marked = document.createDocumentFragment();
    for (const part of parts) {
      marked.append(isID(part) ? Object.assign(document.createElement('span'), { className: 'id word', textContent: part }) : part);
    }
    marked.normalize();
    text.parentNode?.replaceChild(marked, text);
  }
}, { once: true });
