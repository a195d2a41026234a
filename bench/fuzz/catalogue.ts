import { LRUCache } from "lru-cache";
import type { Plan } from "../../server/planner/plan.ts";
import { Catalogue, type Order } from "../../server/service/catalogue.ts";
import { PIPELINES } from "./scenes.ts";

const plans = new LRUCache<string, Plan>({ max: 512 });

/** A catalogue that keeps more plans than a server's, since planning would take most of the time. */
export async function keptCatalogue(): Promise<Catalogue> {
  const catalogue = await Catalogue.of(PIPELINES);
  const make = catalogue.plan.bind(catalogue);
  catalogue.plan = (order: Order): Plan => {
    const key = JSON.stringify(order);
    const plan = plans.get(key) ?? make(order);
    plans.set(key, plan);
    return plan;
  };
  return catalogue;
}
