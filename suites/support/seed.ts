import * as fc from "fast-check";

// A commit passes or fails alike on every run. Set FUZZ_SEED to try other values.
fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 1) });
