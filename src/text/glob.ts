const GLOB_PART = /(?<=^|\/)\*\*(?:\/|$)|\*+|\?|\[[^\]]+\]|\\?./gsu;

/** For RE2, as the usual glob libraries backtrack, and anyone can choose the paths. */
export function globExpression(glob: string): string {
  return glob.replace(GLOB_PART, (part, at: number, whole: string) => {
    if (part === "**/") return "(?:.*/)?";
    if (part === "**" && at + 2 === whole.length && /(^|\/)$/.test(whole.slice(0, at))) return ".*";
    if (part.startsWith("*")) return "[^/]*";
    if (part === "?") return "[^/]";
    if (/^\[.+\]$/.test(part)) return part.replace(/^\[!/, "[^");
    return part.replace(/^\\/, "").replace(/[!-/:-@[-^{-~]/, "\\$&");
  });
}
