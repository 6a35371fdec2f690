/**
 * Markup that the service refuses fails the whole message, which then goes as plain text. The function that this gives
 * remembers the refusal, so that after a pause the markup does not use up the chat's next turn too.
 */
export function withPlainFallback(
  refusesMarkup: (error: unknown) => boolean,
): <Result>(request: (withMarkup: boolean) => Promise<Result>) => Promise<Result> {
  let withMarkup = true;
  return async (request) => {
    try {
      return await request(withMarkup);
    } catch (error) {
      if (!withMarkup || !refusesMarkup(error)) throw error;
      withMarkup = false;
      return request(false);
    }
  };
}
