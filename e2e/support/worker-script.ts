/** Runs a function in each of the SDK's workers, before the worker's own code. */
export async function runFirstInWorkers(context, origin, install) {
  // A routed script comes from no address, so Chromium asks before it may reach loopback.
  await context.grantPermissions(["local-network-access"], { origin });
  await context.route("**/assets/worker-*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${install})();\n${await response.text()}` });
  });
}
