import { digest } from "../../text/digest.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

interface Asset {
  path: string;
  type: string;
  text: string;
}

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="8" fill="#1f6fd6"/>
<path d="M10 5l15 12.2L10 19z" fill="#fff"/>
<path d="M5 22l23-3-7.5 3.5L17 27H5z" fill="#bfe0ff"/></svg>`;

/** Its address changes with its text, so browsers can keep it for good. */
function asset(extension: string, type: string, text: string): Asset {
  const path = `/assets/bowsprit/${digest(text).slice(0, 12)}.${extension}`;
  return { path, type: `${type}; charset=utf-8`, text };
}

export const ASSETS = {
  style: asset("css", "text/css", STYLE),
  script: asset("js", "text/javascript", SCRIPT),
  logo: asset("svg", "image/svg+xml", LOGO),
};
