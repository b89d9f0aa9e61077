farm: 29862 Wh
galley: 1007 Wh
bunks: 63 Wh
lab: 2181 Wh
total: 33113 Wh
