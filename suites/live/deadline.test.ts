import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Deadline, holdsWithin, within } from "../../harness/live/deadline.ts";
import { ScratchFolder } from "../../harness/live/scratch-folder.ts";

const never = new Promise(() => {});

function fakeTime() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

test("a wait gives the value, the error or nothing, and leaves no timer", async () => {
  expect(await within(1, never)).toBeUndefined();
  fakeTime();
  expect(await within(1000, Promise.resolve(7))).toBe(7);
  await expect(within(1000, Promise.reject(new Error("broke")))).rejects.toThrow("broke");
  expect(vi.getTimerCount()).toBe(0);
});

test.each([2 ** 31, Infinity])("a wait of %d ms does not overflow", async (ms) => {
  expect(
    await within(
      ms,
      within(5, never).then(() => "came"),
    ),
  ).toBe("came");
});

test("input that came during a stall of ours is in time", async () => {
  const scratch = new ScratchFolder();
  onTestFinished(() => scratch.remove());
  const sign = join(scratch.path, "written");
  const child = spawn("sh", ["-c", 'read _; echo answer; : > "$0"', sign]);
  // Timers come next after this phase of the event loop.
  await new Promise(setImmediate);
  const answer = within(1, once(child.stdout, "data"));
  const late = performance.now() + 5;
  child.stdin.write("\n");
  while (!existsSync(sign) || performance.now() < late);
  expect(String(await answer)).toBe("answer\n");
});

test("a deadline counts from its last restart, with one timer", async () => {
  fakeTime();
  const act = vi.fn();
  const deadline = new Deadline(100, act);
  for (let frame = 0; frame < 50; frame++) {
    await vi.advanceTimersByTimeAsync(30);
    deadline.restart();
    expect(vi.getTimerCount()).toBe(1);
  }
  await vi.advanceTimersByTimeAsync(95);
  expect(act).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(500);
  expect(act).toHaveBeenCalledOnce();
});

test("a deadline waits while it is excused, and never acts once it is called off", async () => {
  fakeTime();
  const [excusedAct, calledOffAct] = [vi.fn(), vi.fn()];
  let isBusy = true;
  new Deadline(100, excusedAct, undefined, () => isBusy);
  new Deadline(100, calledOffAct).callOff();
  await vi.advanceTimersByTimeAsync(1000);
  expect(excusedAct).not.toHaveBeenCalled();
  isBusy = false;
  await vi.advanceTimersByTimeAsync(110);
  expect(excusedAct).toHaveBeenCalledOnce();
  expect(calledOffAct).not.toHaveBeenCalled();
});

test("looking stops when the thing holds, or when the time is up", async () => {
  let looks = 0;
  expect(await holdsWithin(Infinity, () => ++looks === 3, 1)).toBe(true);
  expect(looks).toBe(3);
  expect(await holdsWithin(3, () => false, 1)).toBe(false);
  expect(await holdsWithin(-1, () => true)).toBe(true);
});
