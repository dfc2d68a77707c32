// As much of clerk-js as @clerk/react needs in order to report a session.
{
  const api = new URL(document.currentScript.src).origin;
  const ask = async (path) => (await fetch(api + path)).json();
  const name = localStorage.getItem("clerk:name");
  const user = name && {
    id: name,
    fullName: name,
    primaryEmailAddress: { emailAddress: `${name.toLowerCase()}@example.com` },
  };
  const session = name && {
    id: "session",
    status: "active",
    lastActiveToken: { jwt: { claims: { aud: "convex" } } },
    getToken: async () => (await ask("/token")).token,
  };
  const resources = { client: {}, user, session, organization: null };
  window.Clerk = {
    ...resources,
    __internal_lastEmittedResources: resources,
    loaded: false,
    async load() {
      this.loaded = true;
    },
    addListener(listener) {
      listener(resources);
      return () => {};
    },
    async redirectToSignIn({ signInForceRedirectUrl: to }) {
      localStorage.setItem("clerk:name", (await ask(`/sign-in?${new URLSearchParams({ to })}`)).name);
      location.assign(to);
    },
    async signOut({ redirectUrl }) {
      localStorage.removeItem("clerk:name");
      location.assign(redirectUrl);
    },
  };
}
