import { writeFileSync } from "node:fs";
import { features } from "../features/registry.ts";
import { generatedFiles } from "./generate.ts";

for (const [path, text] of generatedFiles(features)) writeFileSync(path, text);
