ring: 80 Wh
lab: 0 Wh
total: 80 Wh
