import { isMap, isScalar, LineCounter, parseAllDocuments, Scalar } from "yaml";

export interface InputFile {
  name: string;
  text: string;
}

const CONFIG_MAP = /^kind: *["']?ConfigMap\b/m;

/**
 * Prow's starter manifests, like `kubectl get configmap -o yaml`, hold its files as a ConfigMap's
 * values. Each becomes a file of the manifest's name, with its lines where they were.
 */
export function filesInConfigMaps({ name, text }: InputFile): InputFile[] {
  if (!CONFIG_MAP.test(text)) return [];
  const lineCounter = new LineCounter();
  return parseAllDocuments(text, { lineCounter }).flatMap((document) => {
    const data = document.get("kind") === "ConfigMap" ? document.get("data") : undefined;
    return (isMap(data) ? data.items : []).flatMap(({ value }) => {
      if (!isScalar(value) || typeof value.value !== "string") return [];
      const { line } = lineCounter.linePos(value.range?.[0] ?? 0);
      const above = value.type === Scalar.BLOCK_LITERAL ? line : line - 1;
      return { name, text: "\n".repeat(above) + value.value };
    });
  });
}
