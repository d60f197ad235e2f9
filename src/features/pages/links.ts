import type { PullContext } from "../../model/feature.ts";
import { PAGES } from "./types.ts";

function isLocal(url: string): boolean {
  return /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(new URL(url).hostname);
}

/** Where links to the App's pages start. Undefined if nobody on GitHub could follow one. */
export function pagesUrl(context: PullContext): string | undefined {
  const { publicUrl, repo } = context;
  const isOn = context.settingsOf({ name: PAGES }) !== undefined;
  // Then the operator has not said where the App is.
  const isOutOfReach = isLocal(publicUrl) && !isLocal(repo.url);
  return isOn && !isOutOfReach ? publicUrl : undefined;
}
