farm: 1439 Wh
total: 1439 Wh
