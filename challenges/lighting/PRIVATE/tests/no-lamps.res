total: 0 Wh
