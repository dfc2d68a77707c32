const COMMON = "fix add the page when user list error slow search login export with for board after test".split(" ");
const SYLLABLES = "ba de fi go ku la me ni po ru sa te vi wo za".split(" ");

/** One of 3,375 made-up words, which stand for the names in a code base. */
export const rareWord = (n: number) => [1, 15, 225].map((unit) => SYLLABLES[Math.floor(n / unit) % 15]).join("");

export const commonWord = (n: number) => COMMON[n % COMMON.length];

/** Exactly `bytes` of words, one in four of them rare, and the same for the same seed. */
export function prose(seed: number, bytes: number) {
  let [text, state] = ["", seed + 1];
  while (text.length < bytes) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const draw = state >>> 8;
    text += `${draw % 4 ? commonWord(draw >> 2) : rareWord(draw >> 2)} `;
  }
  return `${text.slice(0, bytes - 1)} `;
}
