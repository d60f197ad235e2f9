export { run } from "../jobs/scripts/handover.ts";
