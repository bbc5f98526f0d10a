/** Tries a step of tidying up on a disk that may be failing, where an earlier fault is the one to report. */
export function attempt(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
