dock: 2440 Wh
farm: 3245 Wh
ring: 6 Wh
lab: 465 Wh
total: 6156 Wh
