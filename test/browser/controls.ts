/** Whatever could change something. Folds and buttons that copy only serve the reader. */
export const CONTROLS =
  ":is(input, textarea, button:not([aria-expanded], [aria-label^=Copy]), [aria-haspopup]):enabled";
