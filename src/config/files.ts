export const CONFIG_PATH = ".github/bowsprit.yml";
export const MAX_CONFIG_BYTES = 500_000;

export interface ConfigFile {
  /** How problems in it are addressed. */
  name: string;
  text: string | { unreadable: string };
}
