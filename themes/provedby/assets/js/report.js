// A browser breaks a line at any hyphen. Before the report is printed, each word of its
// text that looks like an ID is marked, so that it stays on one line.
addEventListener('beforeprint', () => {
  const idLike = /[A-Za-z].*-.*\d|\d.*-.*[A-Za-z]|~.*-|[A-Z]-[A-Z]/;
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  /** @type {Node[]} */
  const texts = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest('.id, pre')) texts.push(walker.currentNode);
  }
  for (const text of texts) {
    // The words are at the even places, and the spaces between them at the odd ones.
    const parts = (text.nodeValue ?? '').split(/(\s+)/);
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
