// Loaded before each program, so that a sample reaches only the test's own fakes, whatever address it names.
import { Socket } from "node:net";

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [{ host, port }] = args.flat();
  if (!process.env.FAKES.split(",").includes(`${host}:${port}`))
    throw new Error(`${host}:${port} is not one of the fakes. Add one in programs.test.ts.`);
  return connect.apply(this, args);
};
