export { backupFolder } from "../store/backup";
export { exportSnapshot, type Totals } from "./export";
export { importSnapshot } from "./import";
