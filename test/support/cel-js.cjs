// Node can require() an ES module, but Jest cannot before Node 24, so this asks Node's own loader.
const { _load } = require("node:module");

module.exports = _load("@marcbachmann/cel-js", { paths: module.paths });
