import { type ReactNode, useState } from "react";
import { Switch } from "../ui/form";
import { alertsState, setAlerts } from "./alerts";

const HINTS = {
  unavailable: "They need a desktop browser, and Slipway on https or on this machine.",
  blocked: "This browser blocks them. Allow them in its settings for this site, then reload.",
  off: "In a desktop browser, hear of these while you are in another tab or window.",
  on: "A desktop browser tells you of these while Slipway is open in any tab.",
};

export function AlertsSwitch(): ReactNode {
  const [state, setState] = useState(alertsState);
  return (
    <Switch
      label="Browser notifications"
      hint={HINTS[state]}
      checked={state === "on"}
      disabled={state === "unavailable" || state === "blocked"}
      onChange={(on) => setAlerts(on).then(() => setState(alertsState()))}
    />
  );
}
