import { type ApprovalChannelType, CONTRACT_VERSION, type InstalledPackage, StepgateError } from "@stepgate/core";
import { toStepgateError, valueAt } from "@stepgate/core/host";

/** The approval channels that are given in code, and those that packages list. A package is imported when it is needed. */
export class ChannelTypes {
  constructor(
    private readonly given: Readonly<Record<string, ApprovalChannelType>>,
    private readonly packages: readonly InstalledPackage[],
  ) {}

  get names(): string[] {
    return [...new Set([...Object.keys(this.given), ...this.packages.flatMap(listedBy)])];
  }

  /** For one of `names`. */
  async get(name: string): Promise<ApprovalChannelType> {
    const installed = this.packages.find((candidate) => listedBy(candidate).includes(name));
    if (Object.hasOwn(this.given, name) || !installed) return this.given[name] as ApprovalChannelType;
    const unusable = (why: string): never => {
      const message = `The approval channel "${name}" of ${installed.name} cannot be used: ${why}`;
      throw new StepgateError(message, { code: "bad_config" });
    };
    const { contract } = installed.manifest;
    if (typeof contract !== "number" || contract > CONTRACT_VERSION)
      unusable(`its stepgate.contract is not ${CONTRACT_VERSION}. Set that in its package.json, or upgrade Stepgate.`);
    const module = await installed
      .load()
      .catch((cause: unknown) =>
        unusable(`importing it failed: ${toStepgateError(cause).message.split("\n")[0]}. Reinstall or rebuild it.`),
      );
    // Compiled CommonJS has its exports one level down.
    const type = Object(
      valueAt(module, ["approvalChannels", name]) ?? valueAt(module, ["default", "approvalChannels", name]),
    );
    if (typeof type.create === "function" && type.configSchema) return type;
    return unusable(`it does not export it. Export "approvalChannels", with { configSchema, create } under "${name}".`);
  }
}

function listedBy({ manifest: { approvalChannels } }: InstalledPackage): string[] {
  return Array.isArray(approvalChannels) ? approvalChannels.map(String) : [];
}
