import type { StepCalibration } from "@stepgate/engine";
import { html } from "hono/html";
import { card, type Html, tag } from "../parts/elements.js";
import { count, plural, score } from "../parts/format.js";

/** The plot is a square of this side, inside margins for the axes. */
const SIDE = 200;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function calibrationCard(steps: readonly StepCalibration[]): Html {
  const intro =
    steps.length === 0
      ? "Mark production runs or their steps as correct or incorrect, and this shows how far each step's confidence can be believed."
      : "Effective confidence, which is a step's own as far as its verifier agrees, against the accuracy that feedback shows. Below the diagonal, a step is surer than it should be. A hollow point has too few labels to count.";
  return card("Calibration", [html`<p class="quiet">${intro}</p>`, steps.map(stepCalibration)]);
}

function stepCalibration(calibration: StepCalibration): Html {
  const { step, bins, n_min } = calibration;
  const rows = bins.map(
    (bin) => html`<tr><td>${score(bin.confidence)}</td><td>${score(bin.accuracy)}</td>
      <td>${count(bin.count)} ${bin.count < n_min && tag(`needs ${n_min}`)}</td></tr>`,
  );
  const total = bins.reduce((sum, bin) => sum + bin.count, 0);
  return html`<figure class="calibration">
    <figcaption><b>${step}</b> <span class="quiet small">${plural(total, "label")}</span></figcaption>
    ${plot(calibration)}
    <table><thead><tr><th scope="col">Effective</th><th scope="col">Observed</th><th scope="col">Labels</th></tr></thead><tbody>${rows}</tbody></table>
  </figure>`;
}

function plot({ step, bins, n_min }: StepCalibration): Html {
  const x = (share: number): string => (share * SIDE).toFixed(1);
  const y = (share: number): string => x(1 - share);
  const grid = TICKS.map(
    (tick) => html`<path class="grid" d="M${x(tick)} 0V${SIDE}M0 ${y(tick)}H${SIDE}"/>
      <text x="${x(tick)}" y="${SIDE + 17}" text-anchor="middle">${tick}</text>
      <text x="-9" y="${y(tick)}" dy="4" text-anchor="end">${tick}</text>`,
  );
  const points = bins.map(
    (bin) =>
      html`<circle class="${bin.count < n_min && "hollow"}" cx="${x(bin.confidence)}" cy="${y(bin.accuracy)}" r="5"><title>Effective ${score(bin.confidence)}, observed ${score(bin.accuracy)}, ${plural(bin.count, "label")}</title></circle>`,
  );
  return html`<svg class="plot" viewBox="-54 -10 ${SIDE + 66} ${SIDE + 50}" role="img" aria-label="Effective confidence against observed accuracy for ${step}">
    ${grid}
    <path class="diagonal" d="M0 ${SIDE}L${SIDE} 0"/>
    <polyline points="${bins.map((bin) => `${x(bin.confidence)},${y(bin.accuracy)}`).join(" ")}"/>
    ${points}
    <text x="${SIDE / 2}" y="${SIDE + 35}" text-anchor="middle">Effective confidence</text>
    <text transform="translate(-43 ${SIDE / 2}) rotate(-90)" text-anchor="middle">Observed accuracy</text>
  </svg>`;
}
