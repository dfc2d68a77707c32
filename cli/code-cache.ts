/** V8 accepts a cache from another release of Node or another processor and may crash on it, hence the name. */
export const codeCacheOf = (script: string): string =>
  `${script}.${process.version}-${process.platform}-${process.arch}.cache`;
