import type { EnvironmentKind } from "@stepgate/environments";
import { VirtualEnvironment } from "./virtual-environment.js";

export const environmentKinds: { readonly virtual: EnvironmentKind } = {
  virtual: { defaultWorkspaceDirectory: "/workspace", create: (definition) => new VirtualEnvironment(definition) },
};
