// Build step: node bundle.mjs OUTPUT_FOLDER
import { build } from "esbuild";

const shared = {
  absWorkingDir: import.meta.dirname,
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  target: "es2022",
};
await build({ ...shared, entryPoints: ["page.js", "worker.js"], format: "esm", splitting: true });
// The PDF is printed from a file, where modules cannot load.
await build({ ...shared, entryPoints: ["paper.js"] });
