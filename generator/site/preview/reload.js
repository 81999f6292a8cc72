// Reloads a previewed page after each build, and shows what the build found wrong.
(() => {
  const shown = document.currentScript?.dataset.build;
  /** @type {EventSource | undefined} */
  let builds;

  const panel = document.createElement('aside');
  panel.ariaLabel = 'Preview';
  panel.style.cssText =
    'position:fixed;inset:auto 0 0;z-index:9;max-height:50vh;overflow:auto;background:Canvas;color:CanvasText';

  /**
   * Returns a part of the panel.
   * @param {string} tag
   * @param {string} id
   * @param {string} colour
   * @param {(Node | string)[]} content
   */
  function part(tag, id, colour, ...content) {
    const box = Object.assign(document.createElement(tag), { id });
    box.style.cssText = `margin:0;padding:.5rem 1rem;border-top:4px solid ${colour}`;
    box.append(...content);
    return box;
  }

  /** @param {string} text */
  function lines(text) {
    const pre = Object.assign(document.createElement('pre'), { textContent: text });
    pre.style.cssText = 'margin:.5rem 0;padding:0;border:0;background:none;white-space:pre-wrap;overflow-wrap:anywhere';
    return pre;
  }

  /** @param {HTMLElement[]} parts */
  function show(...parts) {
    panel.replaceChildren(...parts);
    if (parts.length > 0) document.body.append(panel);
    else panel.remove();
  }

  /** @param {MessageEvent<string>} event */
  function built(event) {
    /** @type {{build: string, fault: string, warnings: string}} */
    const { build, fault, warnings } = JSON.parse(event.data);
    if (build !== shown) return location.reload();
    const parts = [];
    if (fault) {
      const box = part('div', 'pb-fault', 'var(--color-failing,red)', lines(fault));
      box.role = 'alert';
      parts.push(box);
    }
    if (warnings) {
      const summary = Object.assign(document.createElement('summary'), { textContent: 'This build has warnings' });
      parts.push(part('details', 'pb-build-warnings', 'var(--color-suspect,orange)', summary, lines(warnings)));
    }
    show(...parts);
  }

  // Not every browser tries again by itself.
  function stopped() {
    builds?.close();
    show(part('p', 'pb-stopped', 'GrayText', 'The preview has stopped. This page reloads when it starts again.'));
    setTimeout(listen, 1000);
  }

  // A browser has only six connections to a host, so a hidden tab lets go of its own.
  function listen() {
    builds?.close();
    if (document.hidden) return;
    builds = new EventSource('/.provedby/builds');
    builds.onmessage = built;
    builds.onerror = stopped;
  }
  document.addEventListener('visibilitychange', listen);
  listen();
})();
