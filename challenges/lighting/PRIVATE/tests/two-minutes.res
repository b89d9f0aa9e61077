dock: 100 Wh
total: 100 Wh
