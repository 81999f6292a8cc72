// What a page gains with a script: it stays current, and shows local times.
// Every link and form works without it.

/** The milliseconds between two readings of the runner light. */
const lightEvery = 30_000;

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement[]}
 */
function all(selector, root = document) {
  return [...root.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/** @param {ParentNode} root */
function localTimes(root) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of root.querySelectorAll("time")) {
    time.title = time.dateTime;
    time.textContent = format.format(new Date(time.dateTime));
  }
}

/**
 * Reads a page of the service. While there is no answer, this page shows its offline notice.
 * @param {string} url
 * @returns {Promise<Document | undefined>}
 */
async function read(url) {
  let page;
  try {
    const response = await fetch(url, { headers: { Accept: "text/html" } });
    if (response.redirected) {
      location.reload(); // to sign in again
    } else if (response.ok) {
      page = new DOMParser().parseFromString(await response.text(), "text/html");
      localTimes(page);
    }
  } catch {
    // The notice says so, and the next reading tries again.
  }
  for (const notice of all("#offline")) notice.hidden = Boolean(page);
  return page;
}

/**
 * Gives an element what its new version holds. Keyboard focus stays on its link.
 * @param {Element | null} old
 * @param {Element | null} next
 */
function update(old, next) {
  if (!old || !next || old.innerHTML === next.innerHTML) return;
  const focused = old.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  old.replaceChildren(...next.childNodes);
  const link = all("a", old).find((candidate) => candidate.getAttribute("href") === focused);
  link?.focus({ preventScroll: true });
}

/**
 * Shows the runner light of a newer page, on each dispatch button too.
 * @param {Document | undefined} page
 */
function showLight(page) {
  const light = document.getElementById("light");
  const next = page?.getElementById("light");
  if (!light) return;
  if (!next) {
    light.dataset.state = "unknown";
    for (const summary of all("summary", light)) summary.textContent = "Runner unknown";
    return;
  }
  Object.assign(light.dataset, next.dataset);
  for (const part of ["summary", ".panel"]) update(light.querySelector(part), next.querySelector(part));
  for (const button of all("[data-needs-runner]")) {
    button.toggleAttribute("disabled", Boolean(next.dataset.waiting));
    button.nextElementSibling?.replaceChildren(next.dataset.waiting ?? "");
  }
}

/**
 * Waits for some time. In a hidden tab it waits until the tab is shown again, and then ends at once.
 * @param {number} milliseconds
 */
async function pause(milliseconds) {
  do {
    const waiting = new AbortController();
    await new Promise((resolve) => {
      document.addEventListener("visibilitychange", resolve, { signal: waiting.signal });
      if (!document.hidden) setTimeout(resolve, milliseconds);
    });
    waiting.abort();
  } while (document.hidden);
}

/**
 * Returns the seconds after which a page asks to be read again, or 0.
 * @param {Document} page
 */
function refreshOf(page) {
  return Number(page.getElementById("main")?.dataset.refresh ?? 0);
}

/**
 * Follows CI for as long as the page asks for it, and then the runner light alone.
 * @param {HTMLElement} light
 */
async function follow(light) {
  let seconds = refreshOf(document);
  while (seconds) {
    await pause(seconds * 1000);
    const page = await read(location.href);
    showLight(page);
    if (page) {
      for (const part of all("[data-live]")) update(part, page.getElementById(part.id));
      seconds = refreshOf(page);
    }
  }
  let wait = light.dataset.state === "unknown" ? 0 : lightEvery;
  while (true) {
    await pause(wait);
    showLight(await read("/runner/light"));
    wait = lightEvery;
  }
}

/** Lets one box tick a page of tests, and asks for a tick before a dispatch. */
function enableTicks() {
  const boxes = all('[type="checkbox"][name="test"]').filter((e) => e instanceof HTMLInputElement);
  const whole = document.querySelector("#tick-all input");
  if (!boxes.length || !(whole instanceof HTMLInputElement)) return;
  const count = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    whole.checked = ticked === boxes.length;
    whole.indeterminate = ticked > 0 && !whole.checked;
    boxes[0]?.setCustomValidity(ticked ? "" : "Tick at least one test.");
    const what = ticked === 1 ? "1 test" : `${ticked || "the ticked"} tests`;
    for (const button of all(".tray [data-needs-runner]")) button.textContent = `Dispatch ${what}`;
  };
  whole.addEventListener("change", () => {
    for (const box of boxes) box.checked = whole.checked;
  });
  whole.parentElement?.removeAttribute("hidden");
  document.addEventListener("change", count);
  addEventListener("pageshow", count); // going back restores the ticks
  count();
}

/**
 * Closes the light's panel on a click elsewhere, and on Escape.
 * @param {HTMLDetailsElement} light
 */
function enableClosing(light) {
  document.addEventListener("click", (event) => {
    if (!event.composedPath().includes(light)) light.open = false;
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !light.open) return;
    light.open = false;
    light.querySelector("summary")?.focus();
  });
}

localTimes(document);
enableTicks();
if (matchMedia("(max-width: 60rem)").matches) document.querySelector(".facets")?.removeAttribute("open");

const light = document.getElementById("light");
if (light instanceof HTMLDetailsElement) {
  enableClosing(light);
  void follow(light);
}
