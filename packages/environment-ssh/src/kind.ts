import type { EnvironmentKind } from "@stepgate/environments";
import { checkDefinition } from "./check.js";
import { findRoute } from "./route.js";
import { type SshSettings, settingsSchema } from "./settings.js";
import { SshEnvironment } from "./ssh-environment.js";

export const environmentKinds: { readonly ssh: EnvironmentKind<SshSettings> } = {
  ssh: {
    settingsSchema,
    check: checkDefinition,
    create: (definition) => new SshEnvironment(() => findRoute(definition)),
  },
};
