import { describe } from "@jest/globals";
import { hostileText } from "./hostile-text.ts";
import { impostors } from "./impostors.ts";
import { neighbours } from "./neighbours.ts";
import { useRig } from "./rig.ts";
import { secrets } from "./secrets.ts";

// One file, so that the App and the sandbox start once.
const rig = useRig();

describe("impostors", () => {
  impostors(rig);
});
describe("neighbours", () => {
  neighbours(rig);
});
describe("hostile text", () => {
  hostileText(rig);
});
describe("secrets", () => {
  secrets(rig);
});
