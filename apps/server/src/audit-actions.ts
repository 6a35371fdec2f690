/** Those that Stepgate records. An application can add its own. */
export const AUDIT_ACTIONS: readonly string[] = [
  ...["start", "answer", "cancel", "resume", "rerun", "replay", "feedback", "pause", "unpause"],
  ...["autonomy_earned", "autonomy_approved", "autonomy_withdrawn"],
  ...["sign_in", "sign_in_refused", "sign_out", "write", "write_failed", "reload"],
];
