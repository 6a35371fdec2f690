import type { Socket } from "node:net";

/** "HTTP/1.1 100" */
const STATUS_END = 12;

/**
 * A client must pass over a `100 Continue` that it did not ask for (RFC 9110, 15.2), but undici hangs up on one and has
 * no option for it. It does pass over a 102, so this turns the one into the other as the bytes come in.
 */
export function tolerateContinue(socket: Socket): void {
  const [write, push] = [socket.write.bind(socket), socket.push.bind(socket)];
  /** Of the reply that is coming in. Undefined from the final status on, so that a body is never touched. */
  let head: string | undefined;

  // Requests are not pipelined and their bodies are written at once, so what follows a write starts a reply.
  socket.write = ((...args: Parameters<typeof write>): boolean => {
    head = "";
    return write(...args);
  }) as Socket["write"];

  socket.push = (chunk: Buffer | null, encoding?: BufferEncoding): boolean => {
    for (let index = 0; chunk && head !== undefined && index < chunk.length; index++) {
      const character = String.fromCharCode(chunk[index] as number);
      // Past the status, only the blank line that ends the head matters.
      head = head.slice(0, STATUS_END) + head.slice(STATUS_END).slice(-3) + character;
      if (head.length === STATUS_END && !/^HTTP\/1\.\d 1(?!01)/.test(head)) head = undefined;
      else if (head.length === STATUS_END && head.endsWith("100")) chunk.write("2", index);
      else if (head.endsWith("\r\n\r\n")) head = "";
    }
    return push(chunk, encoding);
  };
}
