export { run } from "../jobs/scripts/checkout.ts";
