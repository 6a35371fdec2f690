import { after, test } from "node:test";
import { checkApprovalChannelConformance } from "@stepgate/core/testing";
import { approvalChannels } from "../dist/index.js";
import { startFakeService } from "../fake-service.js";

const account = { token: "for-this-test", room: "ops" };
const service = await startFakeService(account);
after(service.close);

test("keeps the approval channel contract", () =>
  checkApprovalChannelConformance({
    type: approvalChannels["__NAME__"],
    config: { url: service.url, ...account },
    shown: service.shown,
    click: (_card, { button, senderId }) => service.click(button, senderId),
  }));
