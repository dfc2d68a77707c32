// Runs in each page before its own scripts, and notes on the page's clock when things enter the DOM.
const probe = { ticks: {}, watches: [], seen: {}, released: 0 };
globalThis.probe = probe;

const isShown = ({ selector, text = "" }) =>
  [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text));

new MutationObserver((records) => {
  const at = performance.now();
  for (const { type, target, addedNodes } of records)
    for (const node of type === "characterData" ? [target] : addedNodes)
      for (const [, made] of node.textContent.matchAll(/tick-(\d+) /g)) probe.ticks[made] ??= at;
  for (const { name, parts } of probe.watches) if (parts.every(isShown)) probe.seen[name] ??= at;
  probe.watches = probe.watches.filter(({ name }) => !(name in probe.seen));
}).observe(document, { subtree: true, childList: true, characterData: true });

addEventListener("pointerup", ({ timeStamp }) => (probe.released = timeStamp), true);
