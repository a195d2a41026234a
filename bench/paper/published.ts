// Figures from Aikata, Krieger and Sinha Roy, "Privacy at your Fingertips: Enabling Rapid
// Client-Side Operations in Fully Homomorphic Encryption".

/** Its Table 3, with the settings that give each row. Its software has L = 28, so 29 primes. */
export const TECHNIQUES = [
  { name: "Plain CKKS", primes: 29, deflate: false, ms: [204.3, 41.2], megabytes: [28, 0.98] },
  { name: "Deflate", primes: 29, deflate: true, ms: [183.3, 14.2], megabytes: [28, 0.98] },
  { name: "Boost", primes: 1, deflate: false, ms: [52.2, 41.2], megabytes: [0.98, 0.98] },
  { name: "Both, naively", primes: 5, deflate: true, ms: [93.2, 14.2], megabytes: [4.9, 0.98] },
  {
    name: "Boosted-Deflation",
    primes: 1,
    deflate: true,
    ms: [28.2, 14.2],
    megabytes: [0.98, 0.98],
  },
];

/** The slowest and fastest 5G links of its Figure 11, in megabytes a second. */
export const BANDWIDTHS = [12.5, 112.5];

/** That figure's grey frames, and how many of each it packs into one ciphertext. */
export const FRAMES = [
  { name: "160×120", pixels: 160 * 120, packed: 12 },
  { name: "320×240", pixels: 320 * 240, packed: 3 },
  { name: "640×480", pixels: 640 * 480, packed: 1 / 2 },
];
