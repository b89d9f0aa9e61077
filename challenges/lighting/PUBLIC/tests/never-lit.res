dock: 0 Wh
bunks: 10 Wh
total: 10 Wh
