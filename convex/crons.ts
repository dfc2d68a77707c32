import { cronJobs } from "convex/server";
import { internal } from "./_generated/api";

const crons = cronJobs();
crons.interval("sweep for overdue deadlines and orphans", { minutes: 1 }, internal.recovery.sweep);

export default crons;
