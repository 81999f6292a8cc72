// Hears how large a framed artifact is, for print.css. It stands before the frame, so that it misses nothing.
(() => {
  // A browser with no window prints as soon as the page is loaded. An open document puts that off.
  const delay = document.head.appendChild(document.createElement('iframe'));
  delay.contentDocument?.open();
  const finish = () => delay.remove();
  setTimeout(finish, 5000);

  addEventListener('message', ({ source, data }) => {
    const frame = document.querySelector('.artifact');
    if (!(frame instanceof HTMLIFrameElement) || source !== frame.contentWindow || !data?.artifact) return;
    document.body.style.setProperty('--artifact-width', `${Number(data.artifact.width)}`);
    document.body.style.setProperty('--artifact-height', `${Number(data.artifact.height)}`);
    document.body.classList.add('measured');
    finish();
  });
})();
