import type { Example } from "../example.ts";
import { operator } from "./operator.ts";

/** Newcomers are sent to the first one's first pull request. */
export const examples: [Example, ...Example[]] = [operator];
