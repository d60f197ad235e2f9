import type { Example } from "../example.ts";
import { billing } from "./billing.ts";
import { gateway } from "./gateway.ts";
import { operator } from "./operator.ts";
import { scheduler } from "./scheduler.ts";
import { website } from "./website.ts";

/** Newcomers are sent to the first one's first pull request. */
export const examples: [Example, ...Example[]] = [operator, website, billing, scheduler, gateway];
