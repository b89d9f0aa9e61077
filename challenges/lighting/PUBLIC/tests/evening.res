galley: 250 Wh
ring: 80 Wh
total: 330 Wh
