/** What a key's owner shows a server in place of the key. Each step is one-way. */
import { hmac } from "@noble/hashes/hmac";
import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import type { Key } from "#wasm";

/** Hexadecimal digits: 160 bits, which keeps a link short. */
export const CREDENTIAL_LENGTH = 40;

/** Names the evaluation keys at one host, and is worth nothing at another. */
export function claimOf(key: Key, preset: string, host: string): string {
  return prove(key, ["keys", preset, host]);
}

/** Lets its holder watch a stream at one host. */
export function ticketOf(key: Key, stream: string, host: string): string {
  return prove(key, ["watch", stream.normalize(), host]);
}

/** Lets its holder publish to a ticket's stream, and not watch it. */
export function grantOf(ticket: string): string {
  return credential(sha256(`grant ${ticket}`));
}

export function fingerprintOf(publicKey: Uint8Array): string {
  return credential(sha256(publicKey));
}

export function randomCredential(): string {
  return credential(crypto.getRandomValues(new Uint8Array(CREDENTIAL_LENGTH / 2)));
}

function prove(key: Key, labels: string[]): string {
  const identity = key.identity();
  try {
    return credential(hmac(sha256, identity, JSON.stringify(labels)));
  } finally {
    identity.fill(0);
  }
}

function credential(digest: Uint8Array): string {
  return bytesToHex(digest).slice(0, CREDENTIAL_LENGTH);
}
