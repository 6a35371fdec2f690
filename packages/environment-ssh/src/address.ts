export interface Address {
  readonly user?: string;
  readonly host: string;
  readonly port?: number;
}

/** Reads `[user@]host[:port]`. */
export function parseAddress(address: string): Address | undefined {
  const [, user, bracketed, plain, digits] =
    /^(?:([^\s:/]+)@)?(?:\[([\w:.%-]+)\]|([\w.-]+))(?::(\d{1,5}))?$/.exec(address.trim()) ?? [];
  const host = bracketed ?? plain;
  const port = digits === undefined ? undefined : parsePort(digits);
  return host && (port || digits === undefined) ? { user, host, port } : undefined;
}

export function parsePort(text: string): number | undefined {
  return /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535 ? Number(text) : undefined;
}

export function formatAddress({ user, host, port }: Required<Address>): string {
  return `${user}@${host.includes(":") ? `[${host}]` : host}:${port}`;
}
