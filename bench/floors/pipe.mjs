// The least that a proxy in Node can do.
import { spawn } from "node:child_process";

const [program, ...args] = process.argv.slice(2);
const agent = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
agent.stdout.pipe(process.stdout);
process.stdin.pipe(agent.stdin);
