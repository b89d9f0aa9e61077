farm: 4937 Wh
bunks: 4977 Wh
lab: 36 Wh
galley: 77 Wh
total: 10027 Wh
