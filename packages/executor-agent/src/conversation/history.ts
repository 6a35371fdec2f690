import type { ToolOutput } from "@stepgate/environments";
import type { ModelAnswer, Said } from "../models/call-model.js";

export class History {
  readonly said: Said[] = [];

  addUser(text: string): void {
    this.said.push({ kind: "user", text });
  }

  addAnswer(model: string, answer: ModelAnswer): ToolOutput[] {
    const outputs: ToolOutput[] = [];
    this.said.push({ kind: "answer", model, answer, outputs });
    return outputs;
  }
}
