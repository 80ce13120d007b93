#!/usr/bin/env node
import { Command } from "commander";
import { build } from "../../protocol/build.ts";
import { runProgram } from "./output.ts";
import { addRecallCommand } from "./recall-command.ts";

const program = new Command("ocb").description("Claude Code plugins in OpenCode.").version(build.version);
addRecallCommand(program);
await runProgram(program);
