/** Tries a step whose failure is no news, such as tidying up on a failing disk. Gives nothing if the step throws. */
export function bestEffort<Value>(step: () => Value): { value: Value } | undefined {
  try {
    return { value: step() };
  } catch {
    return undefined;
  }
}
