/** Given to entries when the reader may answer them. It should keep its identity, since entries are memoised. */
export interface Replies {
  issue: string;
  /** False for a draft, which takes no message. */
  canSend: boolean;
  canPermit: boolean;
}
