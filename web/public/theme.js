// A file of its own that blocks the first paint, so that a chosen theme never flashes the other. See `THEME`.
function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("slipway:theme") ?? "system";
}
applyTheme();
addEventListener("storage", applyTheme);
