ring: 236 Wh
farm: 17700 Wh
dock: 630 Wh
total: 18566 Wh
