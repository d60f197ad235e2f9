export const CONFIG_PATH = ".github/bowsprit.yml";
export const MAX_CONFIG_BYTES = 500_000;

export interface ConfigFile {
  /** How problems in it are addressed. */
  name: string;
  text: string | { unreadable: string };
  /** It is private, and those who read this repository's pull requests may not see it. */
  isHidden?: boolean;
}
