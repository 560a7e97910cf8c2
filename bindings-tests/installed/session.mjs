// One reviewed session through the installed package. Usage: session.mjs PROJECT
import { Station } from "loop-station";

const frame = { goal: "Less loss", maxSessions: 1, evidence: ["loss"], reviewers: ["B"] };
const station = await Station.init(process.argv[2], frame);
await station.start({ agent: "A" });
await station.submit({ agent: "A", report: "It fell.", proposal: "Go on." });
await station.ready({ agent: "A", analysis: "It holds." });
await station.review({ agent: "B", text: "I agree." });
await station.decide({ agent: "A", decision: "keep", reason: "It is better." });
console.log(`audit ok: ${(await station.audit()).ok}`);
