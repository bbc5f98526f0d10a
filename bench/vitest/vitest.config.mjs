export default { test: { include: ["*.timed.mjs"], server: { deps: { external: [/\/dist\//] } } } };
