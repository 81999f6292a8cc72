// Runs at the end of a framed artifact, and tells the page around it how much room the artifact
// needs on paper. That page cannot look in, and would print no more than the frame shows.
(() => {
  const page = document.documentElement;
  const paper = document.createElement('style');
  page.append(paper);

  /** @param {number} width */
  const layOut = (width) => {
    paper.textContent = `html { width: ${width}px !important }
      [data-pb-scrolls] { overflow: visible !important; height: auto !important; max-height: none !important }`;
    return Math.max(width, page.scrollWidth > innerWidth ? page.scrollWidth : 0, document.body.scrollWidth);
  };

  const tell = () => {
    paper.media = 'all';
    let width = 900;
    layOut(width);
    for (const element of document.querySelectorAll('body, body *')) {
      const overflows = element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight;
      if (overflows && /auto|scroll/.test(getComputedStyle(element).overflow)) element.setAttribute('data-pb-scrolls', '');
    }
    // What is centred moves right as the page widens, so this takes a few tries.
    for (let tries = 0; tries < 5; tries++) width = layOut(width);
    const height = Math.max(page.offsetHeight, page.scrollHeight);
    paper.media = 'print';
    // Paper breaks some lines elsewhere than the screen does, so it gets a little more.
    parent.postMessage({ artifact: { width: width + 32, height: height * 1.03 } }, '*');
  };
  // The observer is first called once the frame has a size.
  const observer = new ResizeObserver(() => innerWidth > 0 && !matchMedia('print').matches && tell());
  addEventListener('load', () => observer.observe(document.body));
})();
