import { ConvexProviderWithAuth } from "convex/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app";
import { convex } from "./backend/client";
import { useDeviceAuth } from "./backend/session";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <ConvexProviderWithAuth client={convex} useAuth={useDeviceAuth}>
      <App />
    </ConvexProviderWithAuth>
  </StrictMode>,
);
