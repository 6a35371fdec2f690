import type { RunStatus } from "@stepgate/core";
import { type NodeDefinition, stepsOf, variableName } from "../definition/definition.js";
import { didYouMean } from "../did-you-mean.js";
import type { Place } from "./place.js";
import type { Reading } from "./reading.js";
import { conditionReads } from "./references.js";

const VERDICTS: readonly RunStatus[] = ["completed", "stopped", "escalated", "aborted", "failed", "cancelled"];
const COMPARED_STATUS = /\brun_status\s*(?:[=!]=\s*("[^"]*"|'[^']*')|(?:not\s+)?in\s*([[(][^\])]*))/g;

/** A comparison with a status that does not exist would skip a roll-back, or run it after every success. */
export function checkStatusWords(condition: string, place: Place): void {
  for (const [, one, list] of condition.matchAll(COMPARED_STATUS)) {
    for (const [, word = ""] of (one ?? list ?? "").matchAll(/["']([^"']*)["']/g)) {
      if (VERDICTS.includes(word as RunStatus)) continue;
      place.error(
        `run_status is never "${word}". ${didYouMean(word, VERDICTS) ?? `It is one of: ${VERDICTS.join(", ")}.`}`,
      );
    }
  }
}

/** Every step of `finally` is tried whatever the one before it gave, so only a `when` can make a "no" count there. */
export function checkFinalApprovals(nodes: readonly NodeDefinition[], { approvals }: Reading): void {
  for (const [index, node] of nodes.entries()) {
    const later = nodes.slice(index + 1);
    const read = later
      .flatMap((other) => [other, ...stepsOf(other)])
      .flatMap(({ when }) => conditionReads(when))
      .flatMap(([root, step]) => (root === "steps" && step !== undefined ? variableName(step) : []));
    for (const step of later.length > 0 ? stepsOf(node) : []) {
      const place = approvals.get(step.name);
      const [own, group] = [variableName(step.name), variableName(node.name)];
      const isOwn = (name: string): boolean =>
        [own, group, `${group}/${own}`].includes(name) || (node.kind === "fan_out" && name.startsWith(`${group}/`));
      if (!place || read.some(isOwn)) continue;
      const view = /^[A-Za-z_]\w*$/.test(own) ? `steps.${own}` : `steps[${JSON.stringify(step.name)}]`;
      const when = node.kind === "fan_out" ? `${view}.confidence == 1` : `${view}.decision == "approved"`;
      place.error(
        `The later steps of "finally" run even if "${step.name}" is rejected, and none of them reads it. Give each step that needs this approval "when: ${when}".`,
      );
    }
  }
}
