// Reloads a previewed page after each build, and shows what the build found wrong.
(() => {
  const shown = Number(document.currentScript?.dataset.build);
  /** @type {EventSource | undefined} */
  let builds;

  /** @param {MessageEvent<string>} event */
  function built(event) {
    /** @type {{build: number, fault: string}} */
    const { build, fault } = JSON.parse(event.data);
    if (build !== shown) return location.reload();
    if (!fault || document.getElementById('pb-fault')) return;
    const box = Object.assign(document.createElement('pre'), { id: 'pb-fault', role: 'alert', textContent: fault });
    box.style.cssText =
      'position:fixed;inset:auto 0 0;z-index:9;max-height:50vh;margin:0;padding:1rem;overflow:auto;white-space:pre-wrap;' +
      'border-top:4px solid var(--color-failing,red);border-radius:0;background:Canvas;color:CanvasText';
    document.body.append(box);
  }

  // A browser has only six connections to a host, so a hidden tab lets go of its own.
  function listen() {
    builds?.close();
    if (document.hidden) return;
    builds = new EventSource('/.provedby/builds');
    builds.onmessage = built;
  }
  document.addEventListener('visibilitychange', listen);
  listen();
})();
