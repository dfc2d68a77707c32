import { ConvexProvider } from "convex/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app";
import { convex } from "./backend/client";
import { Session } from "./sign-in/session";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <ConvexProvider client={convex}>
      <Session>
        <App />
      </Session>
    </ConvexProvider>
  </StrictMode>,
);
