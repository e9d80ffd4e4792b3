// Loaded into each Node.js process of a test run, where optimising code takes more CPU than it has the time to save.
const { setFlagsFromString } = process.getBuiltinModule('node:v8');

// The embedded database is WebAssembly, which each start compiles anew.
setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
// Most runs of the command end within seconds.
if (/ffai(\.js)?$/.test(process.argv[1])) setFlagsFromString('--no-opt');
// Node.js 22 and later can keep compiled code from one process to the next. It is kept by flags, so this comes last.
process.getBuiltinModule('node:module').enableCompileCache?.();
