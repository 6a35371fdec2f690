import type { CustomFetch } from "openid-client";

/** Reaches the provider through `HTTPS_PROXY`, as steps do. Sign-ins are rare, so no connection is kept. */
export const providerFetch: CustomFetch = async (url, options) => {
  const [{ fetch }, { openConnections }] = await Promise.all([
    import("undici"),
    import("@stepgate/http-request/network"),
  ]);
  const { dispatcher, close } = await openConnections();
  try {
    const reply = await fetch(url, { ...(options as Parameters<typeof fetch>[1]), dispatcher });
    return new Response((await reply.text()) || null, { status: reply.status, headers: [...reply.headers] });
  } finally {
    await close();
  }
};
