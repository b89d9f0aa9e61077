farm: 94 Wh
ring: 554 Wh
dock: 25595 Wh
lab: 435 Wh
total: 26678 Wh
