/** What WebGPU would run on here, or why it cannot run. */
export type Adapter = { name: string; software: boolean } | { missing: string };

/** Not every browser marks these as fallbacks. */
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render/i;

export async function findAdapter(): Promise<Adapter> {
  if (!isSecureContext) return { missing: "WebGPU needs a page served over HTTPS or loopback." };
  if (!navigator.gpu) return { missing: "This browser has no WebGPU." };
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return { missing: "This browser offers no WebGPU adapter on this device." };
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const name = [vendor, architecture, device, description].filter(Boolean).join(" ") || "unnamed";
  return { name, software: isFallbackAdapter || SOFTWARE.test(name) };
}
