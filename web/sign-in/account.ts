import { createContext } from "react";

export interface ClerkAccount {
  name: string;
  email: string;
  /** Whether a link has tied the account to a person here. */
  known: boolean;
  signOut(): Promise<void>;
}

/** Set while the browser is signed in with Clerk, so that pages need none of Clerk's code. */
export const AccountContext = createContext<ClerkAccount | undefined>(undefined);
