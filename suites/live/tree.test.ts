import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { processInfo } from "../../harness/live/process-table.ts";
import { spawnTree } from "../../harness/live/process-tree.ts";

/** Starts a shell line that prints the pid of a process which it leaves behind. */
async function leaving(line) {
  const tree = await spawnTree(["sh", "-c", line]);
  onTestFinished(() => tree.end(0));
  const [printed] = await once(tree.stdout, "data");
  return { tree, pid: Number(printed) };
}

test.each([
  ["a child of a wrapper", "sh -c 'echo $$; exec sleep 600' & wait"],
  ["an orphan", "sh -c 'echo $$; exec sleep 600' &"],
  ["an orphan in a session of its own", "setsid sh -c 'echo $$; exec sleep 600' &"],
  ["a child with its own session and no environment", "setsid env -i sh -c 'echo $$; exec sleep 600' & wait"],
  ["one that ignores SIGTERM", "trap '' TERM; echo $$; exec sleep 600"],
])("%s is a member, and is ended", async (_name, line) => {
  const { tree, pid } = await leaving(line);
  await expect.poll(() => tree.members().map((member) => member.pid), { timeout: 60_000 }).toContain(pid);
  await tree.end(100);
  expect(processInfo(pid)).toBeUndefined();
});

test("another tree is left alone", async () => {
  const [one, other] = await Promise.all([leaving("echo $$; exec sleep 600"), leaving("echo $$; exec sleep 600")]);
  await one.tree.end();
  expect(await one.tree.exited).toEqual({ code: 143, signal: "SIGTERM" });
  expect(processInfo(other.pid)).toBeDefined();
});

test("a program that is not there is an input error", async () => {
  await expect(spawnTree(["no-such-program"])).rejects.toThrow(
    'cannot start "no-such-program": no such file or directory. Check the command and its folder.',
  );
});

test("a program that leaves when its stdin closes gets no signal, and its last output is kept", async () => {
  const { tree } = await leaving("echo $$; cat; echo saved é >&2; exit 3");
  expect(await tree.stop({ graceMs: 60_000 })).toEqual({ code: 3, signal: undefined, byItself: true });
  expect(tree.stderrTail).toBe("saved é\n");
});

test("a program that stays is ended after its grace", async () => {
  const { tree } = await leaving("echo $$; exec sleep 600");
  expect(await tree.stop({ graceMs: 1 })).toEqual({ code: 143, signal: "SIGTERM", byItself: false });
});

test("a child that holds the output open does not hold up the wait for it", async () => {
  const { tree, pid } = await leaving("sleep 600 & echo $!");
  expect(await tree.drained(1)).toMatchObject({ code: 0 });
  expect(processInfo(pid)).toBeDefined();
});

test.each([300_000, 1_200_000])("only the end of a stderr of %i bytes is kept", async (size) => {
  const { tree } = await leaving(`echo $$; head -c ${size} /dev/zero >&2; echo end >&2`);
  await tree.stop({ graceMs: 60_000 });
  expect([tree.stderrTail.length, tree.stderrTail.slice(-4)]).toEqual([2 ** 18, "end\n"]);
});
