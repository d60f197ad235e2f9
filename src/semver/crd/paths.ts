/** A larger file that mentions a CRD is refused. */
export const MAX_FILE_BYTES = 50 * 1024 * 1024;

const MANIFEST = /\.(ya?ml|json)$/i;
const NOT_OUR_API = /(^|\/)(vendor|node_modules|third[_-]party)\//;
const BUNDLE = /(^[^a-z]*crd|crds|bundle|install|manifests?|release|all-in-one)[^a-z]*\.\w+$/;

/** Whether a file is worth reading. Only its content says whether it does hold a CRD. */
export function mayHoldCrd(path: string): boolean {
  return MANIFEST.test(path) && !NOT_OUR_API.test(path);
}

/** Whether a file is named after this CRD, or like a bundle of several. */
export function mayBeTwin(path: string, crdName: string): boolean {
  if (!mayHoldCrd(path)) return false;
  const fileName = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const stem = crdName.replace(/\..*/s, "").replace(/(ies|es|s)$/, "");
  const withoutSeparators = (text: string): string => text.replace(/[-_]/g, "");
  return withoutSeparators(fileName).includes(withoutSeparators(stem)) || BUNDLE.test(fileName);
}
