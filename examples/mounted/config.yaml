auth:
  teams:
    - { name: shop, token: "${SHOP_TOKEN}" }
  users:
    - { name: support, role: admin, token: "${SUPPORT_TOKEN}" }
