farm: 800 Wh
total: 800 Wh
