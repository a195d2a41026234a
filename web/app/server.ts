import { listPipelines, type PipelineInfo } from "veilcast";
import { readAddress } from "./address.ts";

const address = readAddress(location.href);

/** The one server that this page talks to. */
export class Server {
  readonly url = address.server;
  readonly host = address.server.host;
  /** Whether the page came from somewhere else. */
  readonly isApart = address.server.origin !== location.origin;
  readonly complaint = address.complaint;
  #token: string | undefined;
  #isForbidden = false;

  constructor() {
    addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
      this.#isForbidden ||= effectiveDirective === "connect-src";
    });
    this.#token = withStorage((storage) => storage.getItem(this.#tokenName)) ?? undefined;
  }

  get token(): string | undefined {
    return this.#token;
  }

  /** Why a server that is running may be out of this page's reach. */
  get advice(): string {
    if (!this.isApart) return "";
    if (this.#isForbidden) return `This copy of the page may talk only to ${location.host}.`;
    return `If it is running, start it with --allow-origin ${location.origin}.`;
  }

  /** Keeps a token for this server alone, through reloads of this tab. */
  useToken(token: string): void {
    this.#token = token;
    withStorage((storage) => storage.setItem(this.#tokenName, token));
  }

  /** The pipelines that take frames of bytes, which are all that the page has to give. */
  async pipelines(): Promise<PipelineInfo[]> {
    const pipelines = await listPipelines(this.url, { token: this.token });
    return pipelines.filter(({ range: [low, high] = [0, 255] }) => low <= 0 && high >= 255);
  }

  get #tokenName(): string {
    return `veilcast token for ${this.url}`;
  }
}

/** A browser that is set to keep no site data throws, and then the token lasts until a reload. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export const server = new Server();
