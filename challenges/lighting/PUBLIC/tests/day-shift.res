lab: 2250 Wh
total: 2250 Wh
