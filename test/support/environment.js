import { runInContext } from "node:vm";
import { TestEnvironment } from "jest-environment-node";

const BUILT_INS =
  "Array, Boolean, Buffer, Error, Function, JSON, Map, Math, Number, Object, Promise, Reflect, RegExp, Set, String, Symbol, URL, Uint8Array, WeakMap";

/** Jest finds each global through a proxy, at every use. A constant is found at once. */
export default class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }
}
