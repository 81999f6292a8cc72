// Sends the reader of a moved page on, with the query and the anchor that they came with.
{
  const to = new URL(document.links[0].href);
  to.search ||= location.search;
  to.hash ||= location.hash;
  location.replace(to);
}
