// Preloaded into a measured process, to note its peak memory as it ends. Its children do not inherit this.
const file = process.env.PEAK_FILE;
delete process.env.NODE_OPTIONS;
process.on("exit", () => require("node:fs").writeFileSync(file, String(process.resourceUsage().maxRSS / 1024)));
