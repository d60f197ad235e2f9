const shared = {
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "esnext" } }] },
  roots: ["<rootDir>/test"],
  testEnvironment: "<rootDir>/test/support/environment.js",
};

export default {
  testTimeout: 60_000,
  maxWorkers: "100%",
  // A worker keeps what each file loaded, and the larger it grows the slower it starts git.
  workerIdleMemoryLimit: "400MB",
  projects: [
    {
      ...shared,
      displayName: "default",
      globals: { PREFERS_MEMORY: true },
      testPathIgnorePatterns: ["/test/services/", "/test/corpus/"],
    },
    {
      ...shared,
      displayName: "embedded",
      // What `npm test` runs on the store in memory.
      testRegex:
        "/test/(conversations/.*|jobs/engine|recovery/.*|security/conversations|web/pages)\\.test\\.ts$",
    },
    { ...shared, displayName: "services", roots: ["<rootDir>/test/services"] },
    { ...shared, displayName: "corpus", roots: ["<rootDir>/test/corpus"] },
  ],
};
