galley: 172 Wh
dock: 27985 Wh
farm: 254 Wh
ring: 3276 Wh
total: 31687 Wh
