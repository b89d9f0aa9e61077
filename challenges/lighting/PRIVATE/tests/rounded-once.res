lab: 1 Wh
ring: 0 Wh
dock: 0 Wh
total: 1 Wh
