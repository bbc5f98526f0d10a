import { packagePath } from "../files/package-path.ts";
import type { Pin } from "../vendor-run/install.ts";

/** A package at an exact version, whose dependencies are fixed by the lock in a vendor's folder. */
export function lockedPin(vendor: string, name: string, version: string): Pin {
  return { package: name, version, lock: packagePath(`harness/vendors/${vendor}/adapter.lock.json`) };
}
