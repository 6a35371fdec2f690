import type { EnvironmentKind } from "@stepgate/environments";
import { checkFiles, type SshSettings, settingsSchema, targetOf } from "./settings.js";
import { SshEnvironment } from "./ssh-environment.js";

export const environmentKinds: { readonly ssh: EnvironmentKind<SshSettings> } = {
  ssh: { settingsSchema, check: checkFiles, create: (definition) => new SshEnvironment(targetOf(definition)) },
};
