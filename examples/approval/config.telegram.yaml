human_approval:
  # Runs in the testing stage use this channel. Production runs use `default`, or their team's.
  testing:
    channel: telegram
    telegram:
      bot_token: ${TELEGRAM_BOT_TOKEN}
      chat_id: ${TELEGRAM_CHAT_ID}
