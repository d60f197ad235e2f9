/** What stands above a file's imports. It is read without the parser, to spare most files that. */
export interface Header {
  /** Undefined when there is no package clause. */
  packageName: string | undefined;
  line: number;
  generated: boolean;
  /** In the syntax of `//go:build`. */
  constraint: string | undefined;
}

export function readHeader(text: string): Header {
  const trivia = /\s+|\/\/[^\n]*|\/\*[^]*?\*\//y;
  const comments: string[] = [];
  let end = 0;
  const skipTrivia = (): void => {
    trivia.lastIndex = end;
    for (let match; (match = trivia.exec(text)); end = trivia.lastIndex) comments.push(match[0]);
  };
  skipTrivia();
  const line = text.slice(0, end).split("\n").length;
  const hasClause = /^package\b/.test(text.slice(end, end + 8));
  end += "package".length;
  skipTrivia();
  return {
    packageName: hasClause ? /^[\p{L}_][\p{L}\p{N}_]*/u.exec(text.slice(end))?.[0] : undefined,
    line,
    generated: comments.some((comment) => /^\/\/ Code generated .* DO NOT EDIT\.$/m.test(comment)),
    constraint: constraintIn(comments),
  };
}

function constraintIn(comments: string[]): string | undefined {
  const after = (directive: RegExp): string[] =>
    comments
      .filter((text) => directive.test(text))
      .map((text) => text.replace(directive, "").trim());
  const [modern] = after(/^\/\/go:build\s/);
  const legacy = after(/^\/\/\s*\+build\s/).map(
    (line) => `(${line.replace(/\s+/g, "||").replaceAll(",", "&&")})`,
  );
  return modern ?? (legacy.join("&&") || undefined);
}
