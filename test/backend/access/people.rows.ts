import { api } from "../../../convex/_generated/api";
import { newSecret } from "../../../convex/domain/credential";
import { ADMINS, byKey, guess, inWorkspace, none, OWN_ONLY, PEOPLE, VIEWERS } from "./entitled";

const invitation = async (s) => ({ code: await s.owner.ask(api.workspaces.invite, { role: "member" }) });

export const rows = {
  "auth:describeLink": byKey(guess, invitation, null),
  "auth:redeemLink": byKey(() => ({ ...guess(), secret: newSecret(), name: "Newcomer" }), invitation),
  "auth:acceptInvitation": { ...byKey(guess, invitation), as: "outsider" },
  "auth:token": byKey(
    () => ({ secret: newSecret() }),
    async (s) => {
      const secret = newSecret();
      await s.t.mutation(api.auth.redeemLink, { ...(await invitation(s)), secret, name: "Newcomer" });
      return { secret };
    },
    null,
  ),
  "auth:deviceCode": { entitled: PEOPLE, args: none },
  "auth:signOut": { entitled: PEOPLE, args: none },
  "workspaces:mine": { entitled: PEOPLE, args: none },
  "workspaces:editProfile": { entitled: PEOPLE, args: () => ({ name: "Renamed" }) },
  "workspaces:rename": inWorkspace(ADMINS, () => ({ name: "Renamed" }), OWN_ONLY),
  "workspaces:members": inWorkspace(VIEWERS),
  "workspaces:invite": inWorkspace(ADMINS, () => ({ role: "admin" }), OWN_ONLY),
};
