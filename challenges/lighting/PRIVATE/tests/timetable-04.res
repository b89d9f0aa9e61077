ring: 34 Wh
bunks: 32506 Wh
dock: 18137 Wh
lab: 19940 Wh
galley: 3551 Wh
farm: 15900 Wh
total: 90068 Wh
