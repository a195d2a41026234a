import { clearNotice, showNotice } from "./notice.ts";

const complaints = new Set<string>();

/** Says that something in the page's address was ignored. */
export function complain(complaint: string): void {
  complaints.add(complaint);
  showNotice("address", {
    title: "A setting was ignored.",
    message: [...complaints].join(" "),
    actions: { Dismiss: () => clearNotice("address") },
  });
}
