// Reviews each session by adding the squares again.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { Station } from "loop-station";

const station = await Station.open(".");
for await (const session of station.reviews({ agent: "NODE" })) {
  const [count, sum] = (await readFile(`sum-${session.number}.txt`, "utf8")).split(" ").map(Number);
  const squares = Array.from({ length: count + 1 }, (_, n) => n * n);
  assert.equal(
    squares.reduce((a, b) => a + b),
    sum,
  );
  await session.review({ text: `Adding again gives ${sum}.` });
}
