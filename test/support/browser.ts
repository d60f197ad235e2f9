import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The Chromium on PATH, headless. Playwright's own download is never used. */
export function launchBrowser() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error(`None of ${NAMES.join(", ")} is on PATH. Install Chromium.`);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
