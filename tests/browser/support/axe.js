import assert from "node:assert/strict";
import axe from "axe-core";

/** @param {import("playwright-core").Page} page */
export async function checkWithAxe(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    /** @type {import("axe-core").AxeResults} */
    const { violations, passes } = await page.evaluate("axe.run({ preload: false })");
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], `${page.url()}, ${colorScheme}`);
    assert.ok(passes.length > 10);
  }
}
